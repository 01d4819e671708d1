// Reads and writes NumPy's .npy files. Every fault throws a ProgramError that names the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace toy::runtime {

std::vector<int64_t> readNpyShape(const std::string &path);

/// Fills `elements`, row-major, from a file that must have this shape.
void loadNpy(const std::string &path, double *elements, std::span<const int64_t> shape);

void saveNpy(const std::string &path, const double *elements, std::span<const int64_t> shape);

} // namespace toy::runtime
