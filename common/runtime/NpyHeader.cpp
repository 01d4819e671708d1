// Parses and formats {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
#include "common/runtime/Error.h"
#include "common/runtime/Npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <functional>
#include <set>
#include <utility>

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

namespace {
/// Reads the few kinds of Python literal that a header has.
class LiteralReader {
public:
  explicit LiteralReader(std::string_view text) : rest(text) {}

  bool consume(std::string_view token) {
    skipSpace();
    bool isThere = rest.starts_with(token);
    rest.remove_prefix(isThere ? token.size() : 0);
    return isThere;
  }
  void expect(std::string_view token) {
    if (!consume(token))
      failDamaged();
  }

  /// The last item may have a comma after it too.
  void readItemsUntil(std::string_view closer, const std::function<void()> &readItem) {
    while (!consume(closer)) {
      readItem();
      if (!consume(","))
        return expect(closer);
    }
  }

  std::string_view readString() {
    consume("u"); // Python 2 wrote u'text'.
    bool hasDoubleQuotes = consume("\"");
    if (!hasDoubleQuotes)
      expect("'");
    size_t length = rest.find(hasDoubleQuotes ? '"' : '\'');
    if (length == std::string_view::npos)
      failDamaged();
    return std::exchange(rest, rest.substr(length + 1)).substr(0, length);
  }

  int64_t readSize() {
    skipSpace();
    int64_t size = 0;
    auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (error != std::errc() || size < 0)
      failDamaged();
    rest.remove_prefix(end - rest.data());
    consume("L"); // Python 2 wrote 3L.
    return size;
  }

  bool readTruth() {
    if (consume("True"))
      return true;
    expect("False");
    return false;
  }

private:
  void skipSpace() {
    while (!rest.empty() && (std::isspace(uint8_t(rest.front())) || rest.front() == '#'))
      rest.remove_prefix(rest.front() == '#' ? std::min(rest.find('\n'), rest.size()) : 1);
  }

  std::string_view rest;
};
} // namespace

/// Each type that Toy reads, as a letter and a size, and then NumPy's other names for it.
constexpr std::array<std::string_view, 12> ElementTypes = {
    " f2 e float16 half ",
    " f4 f float32 single ",
    " f8 d float64 double float float_ ",
    " i1 b int8 byte ",
    " i2 h int16 short ",
    " i4 i int32 intc ",
    " i8 l q p n int64 int int_ long longlong intp ",
    " u1 B uint8 ubyte ",
    " u2 H uint16 ushort ",
    " u4 I uint32 uintc ",
    " u8 L Q P N uint64 uint ulong ulonglong uintp ",
    " b1 ? bool bool_ bool8 "};

static void readElementType(LiteralReader &reader, NpyHeader &header) {
  if (reader.consume("["))
    fail("it holds records, and Toy reads only real numbers");
  std::string code(reader.readString());
  if (code.empty() || code.size() > 16 || code.find(' ') != std::string::npos)
    failDamaged();
  std::string name = code.substr(code.find_first_of("<>=|") == 0 ? 1 : 0);
  header.isBigEndian = code[0] == '>';
  for (std::string_view names : ElementTypes)
    if (names.find(" " + name + " ") != std::string_view::npos) {
      header.kind = names[1];
      header.itemSize = names[2] - '0';
      return;
    }
  if (name.starts_with('c') || name == "D" || name == "F")
    fail("it holds complex numbers, and Toy reads only real ones");
  fail("its element type is '" + code + "', and Toy reads f2, f4, f8, integers and bool");
}

NpyHeader readNpyHeader(std::istream &file) {
  std::string dictionary = readDictionary(file);
  LiteralReader reader(dictionary);
  NpyHeader header;
  std::set<std::string_view> keys;
  reader.expect("{");
  reader.readItemsUntil("}", [&] {
    std::string_view key = *keys.insert(reader.readString()).first;
    reader.expect(":");
    if (key == "descr") {
      readElementType(reader, header);
    } else if (key == "fortran_order") {
      header.isFortranOrder = reader.readTruth();
    } else if (key == "shape") {
      header.shape.clear();
      reader.expect("(");
      reader.readItemsUntil(")", [&] { header.shape.push_back(reader.readSize()); });
    } else {
      failDamaged();
    }
  });
  if (keys.size() != 3)
    failDamaged();

  return header;
}

std::string formatNpyHeader(std::span<const int64_t> shape, ElementType type) {
  std::string dictionary = "{'descr': '";
  dictionary += std::endian::native == std::endian::little ? '<' : '>';
  dictionary += "f" + std::to_string(getInfo(type).bytes) + "', 'fortran_order': False, 'shape': (";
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
