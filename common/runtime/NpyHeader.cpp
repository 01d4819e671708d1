// Parses and formats {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
#include "common/runtime/NpyHeader.h"

#include "common/runtime/Error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace toy::runtime {

constexpr std::string_view Magic = "\x93NUMPY";

[[noreturn]] static void failDamaged() { fail("its header is damaged"); }

static std::string readBytes(std::istream &file, size_t count) {
  std::string bytes(count, '\0');
  if (!file.read(bytes.data(), std::streamsize(count)))
    fail("it is cut short inside its header");
  return bytes;
}

static std::string readDictionary(std::istream &file) {
  std::string magic(Magic.size(), '\0');
  magic.resize(file.read(magic.data(), Magic.size()).gcount());
  if (magic.empty())
    fail("it is empty");
  if (magic.starts_with("PK\3\4"))
    fail("it is a zip or .npz archive; write one array with numpy.save");
  if (!Magic.starts_with(magic))
    fail("it is not a .npy file; convert CSV or other text with numpy.loadtxt and numpy.save");

  int version = static_cast<unsigned char>(readBytes(file, 2)[0]);
  if (version < 1 || version > 3)
    fail("it has .npy format " + std::to_string(version) + ", and Toy reads 1 to 3");
  std::string lengthBytes = readBytes(file, version == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = 0; i < lengthBytes.size(); ++i)
    length |= size_t(static_cast<unsigned char>(lengthBytes[i])) << (8 * i);
  constexpr size_t MaxLength = 1 << 20;
  if (length > MaxLength)
    failDamaged();
  return readBytes(file, length);
}

/// The rest of the dictionary, from the value of `key` on.
static std::string_view findValue(std::string_view dictionary, const std::string &key) {
  size_t position = dictionary.find("'" + key + "'");
  if (position != std::string_view::npos)
    position = dictionary.find_first_not_of(": ", position + key.size() + 2);
  if (position == std::string_view::npos)
    failDamaged();
  return dictionary.substr(position);
}

static void parseElementType(std::string_view text, NpyHeader &header) {
  if (text.starts_with('['))
    fail("it holds records, and Toy reads only real numbers");
  std::string_view code = text.substr(1, text.find('\'', 1) - 1);
  if (code.size() < 2 || code.size() > 16)
    failDamaged();
  constexpr std::array<std::string_view, 12> Readable = {"f2", "f4", "f8", "i1", "i2", "i4",
                                                         "i8", "u1", "u2", "u4", "u8", "b1"};
  if (code[1] == 'c')
    fail("it holds complex numbers, and Toy reads only real ones");
  if (std::ranges::find(Readable, code.substr(1)) == Readable.end())
    fail("its element type is '" + std::string(code) +
         "', and Toy reads f2, f4, f8, integers and bool");
  header.isBigEndian = code[0] == '>';
  header.kind = code[1];
  header.itemSize = code[2] - '0';
}

static std::vector<int64_t> parseShape(std::string_view text) {
  if (!text.starts_with('('))
    failDamaged();
  std::vector<int64_t> shape;
  for (size_t position = 1;;) {
    position = text.find_first_not_of(", L", position); // Python 2 wrote sizes as `3L`.
    if (position == std::string_view::npos)
      failDamaged();
    if (text[position] == ')')
      return shape;
    auto [end, error] =
        std::from_chars(text.data() + position, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0)
      failDamaged();
    position = end - text.data();
  }
}

NpyHeader readNpyHeader(std::istream &file) {
  std::string dictionary = readDictionary(file);
  NpyHeader header;
  parseElementType(findValue(dictionary, "descr"), header);
  header.isFortranOrder = findValue(dictionary, "fortran_order").starts_with("True");
  header.shape = parseShape(findValue(dictionary, "shape"));
  if (std::ranges::find(header.shape, 0) != header.shape.end())
    fail("its array is empty, with shape " + formatShape(header.shape));
  return header;
}

std::string formatNpyHeader(std::span<const int64_t> shape) {
  std::string dictionary = "{'descr': '";
  dictionary += std::endian::native == std::endian::little ? '<' : '>';
  dictionary += "f8', 'fortran_order': False, 'shape': (";
  for (int64_t size : shape)
    dictionary += std::to_string(size) + ",";
  dictionary += "), }";

  // The format pads the header with spaces and a newline, so that the data is aligned.
  constexpr size_t PrefixSize = Magic.size() + 4;
  constexpr size_t Alignment = 64;
  dictionary.append(Alignment - 1 - (PrefixSize + dictionary.size()) % Alignment, ' ');
  dictionary += '\n';
  std::string versionAndLength = {1, 0, char(dictionary.size() % 256),
                                  char(dictionary.size() / 256)};
  return std::string(Magic) + versionAndLength + dictionary;
}

} // namespace toy::runtime
