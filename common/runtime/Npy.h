// Reads and writes NumPy's .npy files. Every fault throws a ProgramError that names the file.
#pragma once

#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <vector>

namespace toy::runtime {

std::vector<int64_t> readNpyShape(const std::string &path);

/// Fills `elements`, row-major, from a file that must have this shape.
void loadNpy(const std::string &path, double *elements, std::span<const int64_t> shape);

void saveNpy(const std::string &path, const double *elements, std::span<const int64_t> shape);

// The header of a .npy file: a magic string, a version, a length and a Python dictionary.

struct NpyHeader {
  char kind = 'f'; // NumPy's letter: f(loat), i(nteger), u(nsigned) or b(ool).
  size_t itemSize = 8;
  bool isBigEndian = false;
  bool isFortranOrder = false;
  std::vector<int64_t> shape;
};

/// Leaves `file` at the first element. Throws a ProgramError that says what is wrong.
NpyHeader readNpyHeader(std::istream &file);

/// The header for row-major doubles in this machine's byte order.
std::string formatNpyHeader(std::span<const int64_t> shape);

} // namespace toy::runtime
