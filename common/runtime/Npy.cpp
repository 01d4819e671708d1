// Converts the elements of a .npy file, in any real type and order, to row-major doubles.
#include "common/runtime/Npy.h"

#include "common/runtime/Error.h"
#include "common/runtime/Files.h"
#include "common/runtime/Print.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <numeric>

namespace toy::runtime {

static int64_t countElements(std::span<const int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t(1), std::multiplies<>());
}

/// IEEE half precision: a sign, 5 bits of exponent and 10 of fraction.
static double decodeHalf(uint64_t bits) {
  int exponent = int(bits >> 10 & 31);
  auto fraction = double(bits & 1023);
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 ? -magnitude : magnitude;
}

template <typename Integer> static double convertExactly(Integer integer, uint64_t magnitude) {
  constexpr int Digits = std::numeric_limits<double>::digits;
  if (int(std::bit_width(magnitude)) - std::countr_zero(magnitude) > Digits)
    fail("it holds the integer " + std::to_string(integer) +
         ", which an f64 cannot hold exactly; if rounding will do, save it with astype(float)");
  return double(integer);
}

static double decodeElement(const char *bytes, const NpyHeader &header) {
  size_t size = header.itemSize;
  uint64_t bits = 0;
  for (size_t i = 0; i < size; ++i)
    bits = bits << 8 | static_cast<unsigned char>(bytes[header.isBigEndian ? i : size - 1 - i]);

  size_t unusedBits = (64 - 8 * size) % 64;
  if (header.kind == 'i') {
    int64_t integer = int64_t(bits << unusedBits) >> unusedBits;
    return convertExactly(integer, integer < 0 ? -uint64_t(integer) : integer);
  }
  if (header.kind == 'u')
    return convertExactly(bits, bits);
  if (header.kind == 'b')
    return bits != 0;
  if (size == 2)
    return decodeHalf(bits);
  return size == 4 ? std::bit_cast<float>(uint32_t(bits)) : std::bit_cast<double>(bits);
}

/// Where the element at `position` in the file belongs in row-major order.
static int64_t getRowMajorPosition(int64_t position, const NpyHeader &header) {
  if (!header.isFortranOrder)
    return position;
  int64_t rowMajor = 0;
  for (int64_t size : header.shape) {
    rowMajor = rowMajor * size + position % size;
    position /= size;
  }
  return rowMajor;
}

static void readElements(std::istream &file, const NpyHeader &header, double *elements) {
  constexpr int64_t BatchSize = 8192;
  std::vector<char> bytes(BatchSize * header.itemSize);
  int64_t total = countElements(header.shape);
  for (int64_t first = 0; first < total; first += BatchSize) {
    int64_t count = std::min(BatchSize, total - first);
    if (!file.read(bytes.data(), std::streamsize(count * header.itemSize)))
      fail("it is cut short: its data does not fill its shape " + formatShape(header.shape));
    for (int64_t i = 0; i < count; ++i)
      elements[getRowMajorPosition(first + i, header)] =
          decodeElement(&bytes[i * header.itemSize], header);
  }
}

/// Opens `path` for `read`, and puts the file's name on any fault.
template <typename Reader> static auto readFile(const std::string &path, Reader read) {
  try {
    std::ifstream file(path, std::ios::binary);
    if (!file)
      fail(std::strerror(errno));
    if (std::filesystem::is_directory(path))
      fail("it is a directory");
    return read(file);
  } catch (const ProgramError &error) {
    fail("cannot load '" + path + "': " + error.what());
  }
}

std::vector<int64_t> readNpyShape(const std::string &path) {
  return readFile(path, [](std::istream &file) { return readNpyHeader(file).shape; });
}

void loadNpy(const std::string &path, double *elements, std::span<const int64_t> shape) {
  readFile(path, [&](std::istream &file) {
    NpyHeader header = readNpyHeader(file);
    if (!std::ranges::equal(header.shape, shape))
      fail("its shape is " + formatShape(header.shape) + ", not " + formatShape(shape));
    readElements(file, header, elements);
  });
}

void saveNpy(const std::string &path, const double *elements, std::span<const int64_t> shape) {
  std::string_view data(reinterpret_cast<const char *>(elements),
                        countElements(shape) * sizeof(double));
  flushPrints(); // They may be on their way to the same place.
  writeWholeFile(path, {formatNpyHeader(shape), data});
}

} // namespace toy::runtime
