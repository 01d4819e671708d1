// Converts the elements of a .npy file, in any real type and order, to those of a buffer.
#include "common/runtime/Npy.h"

#include "common/runtime/Error.h"
#include "common/runtime/Files.h"
#include "common/runtime/Limits.h"
#include "common/runtime/Print.h"
#include "common/runtime/Threads.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>

namespace toy::runtime {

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

static void readElements(std::istream &file, const NpyHeader &header, Buffer buffer) {
  constexpr int64_t BatchSize = 8192;
  std::vector<char> bytes(BatchSize * header.itemSize);
  int64_t total = buffer.count();
  for (int64_t first = 0; first < total; first += BatchSize) {
    int64_t count = std::min(BatchSize, total - first);
    if (!file.read(bytes.data(), std::streamsize(count * header.itemSize)))
      fail("it is cut short: its data does not fill its shape " + formatShape(header.shape));
    for (int64_t i = 0; i < count; ++i)
      getInfo(buffer.type)
          .store(decodeElement(&bytes[i * header.itemSize], header), buffer.elements,
                 getRowMajorPosition(first + i, header));
  }
}

/// Opens `path` for `read`, and puts the file's name on any fault.
template <typename Reader>
static auto readFile(const std::string &path, Reader read, const std::string &verb = "load") {
  try {
    std::ifstream file;
    file.rdbuf()->pubsetbuf(nullptr, 0); // To read ahead in a pipe would take from the next reader.
    file.open(path, std::ios::binary);
    if (!file)
      fail(std::strerror(errno));
    if (std::filesystem::is_directory(path))
      fail("it is a directory");
    return read(file);
  } catch (const ProgramError &error) {
    fail("cannot " + verb + " '" + path + "': " + error.what());
  }
}

std::vector<int64_t> readNpyShape(const std::string &path) {
  return readFile(path, [&](std::istream &file) {
    if (!std::filesystem::is_regular_file(path))
      fail("a pipe or a device can be read only once, so give all of its sizes");
    std::vector<int64_t> shape = readNpyHeader(file).shape;
    // A 0 does not excuse the other sizes: a sum along its axis would have that many elements.
    int64_t count = 1;
    for (int64_t size : shape)
      count = multiplySizes(count, std::max<int64_t>(size, 1));
    if (count > MaxElements)
      fail("its shape has more elements than the limit of 2^53");
    return shape;
  });
}

void checkNpyShape(const std::string &path, std::span<const int64_t> found,
                   std::span<const int64_t> wanted) {
  if (!std::ranges::equal(found, wanted, [](int64_t a, int64_t b) { return a == b || b == -1; }))
    fail("cannot load '" + path + "': its shape is " + formatShape(found) + ", not " +
         formatShape(wanted));
}

void loadNpy(const std::string &path, Buffer buffer) {
  auto readIfItFits = [&](std::istream &file) {
    NpyHeader header = readNpyHeader(file);
    if (std::ranges::equal(header.shape, buffer.shape))
      readElements(file, header, buffer);
    return header.shape;
  };
  checkNpyShape(path, readFile(path, readIfItFits), buffer.shape);
}

void saveNpy(const std::string &path, Buffer buffer) {
  if (currentCall.output && !path.empty() && isSameFile(path, currentCall.output->path))
    fail("cannot save to '" + path + "': -o sends what the program prints there");
  flushPrints(); // They may be on their way to the same place.
  writeWholeFile(path, {formatNpyHeader(buffer.shape, buffer.type),
                        {static_cast<const char *>(buffer.elements), buffer.countBytes()}});
}

/// A pipe or a device may never end, and each byte is to become a double.
std::string readBytes(const std::string &path) {
  auto readAll = [](std::istream &file) {
    std::string bytes;
    std::vector<char> chunk(size_t(1) << 16);
    for (size_t limit = getMemoryLimit() / (2 + sizeof(double)); file;) {
      bytes.append(chunk.data(), file.read(chunk.data(), std::ssize(chunk)).gcount());
      if (bytes.size() > limit)
        fail("it is too large for the memory");
    }
    if (file.bad())
      fail(std::strerror(errno));
    return bytes;
  };
  return readFile(path, readAll, "read");
}

} // namespace toy::runtime
