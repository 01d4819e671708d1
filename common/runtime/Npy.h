// Reads and writes NumPy's .npy files. Every fault throws a ProgramError that names the file.
#pragma once

#include "common/runtime/Elements.h"

#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <vector>

namespace toy::runtime {

std::vector<int64_t> readNpyShape(const std::string &path);

/// Throws unless a file's shape is the one that is wanted, in which -1 stands for any size.
void checkNpyShape(const std::string &path, std::span<const int64_t> found,
                   std::span<const int64_t> wanted);

/// Fills the buffer from a file that must have its shape.
void loadNpy(const std::string &path, Buffer buffer);

void saveNpy(const std::string &path, Buffer buffer);

/// The whole of any file.
std::string readBytes(const std::string &path);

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

/// The header for row-major elements in this machine's byte order.
std::string formatNpyHeader(std::span<const int64_t> shape, ElementType type);

} // namespace toy::runtime
