// Gets and prints the built-in attributes.
#include "ch2/ir/Attributes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/InterleavedRange.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace toy {

void StringAttrStorage::print(raw_ostream &os) const { printQuoted(os, value); }

void ArrayAttrStorage::print(raw_ostream &os) const { os << llvm::interleaved_array(value); }

static StringRef getBytes(ArrayRef<double> elements) {
  return {reinterpret_cast<const char *>(elements.data()), elements.size() * sizeof(double)};
}

DenseElementsAttr DenseElementsAttr::get(Context &context, TensorType type,
                                         ArrayRef<double> elements) {
  bool isSplat = getBytes(elements.drop_front()) == getBytes(elements.drop_back());
  return DenseElementsAttr(
      context.getUniquer().get<Storage>({type, isSplat ? elements.take_front() : elements}));
}

llvm::hash_code DenseElementsAttrStorage::hash(const Key &key) {
  return llvm::hash_combine(key.first, getBytes(key.second));
}

bool DenseElementsAttrStorage::matches(const Key &key) const {
  return type == key.first && getBytes(elements) == getBytes(key.second);
}

static void printNested(raw_ostream &os, ArrayRef<int64_t> shape, ArrayRef<double> elements) {
  if (shape.empty())
    return printFloat(os, elements.front());
  size_t rowSize = elements.size() / shape.front();
  for (size_t start = 0; start < elements.size(); start += rowSize)
    printNested(os << (start == 0 ? "[" : ", "), shape.drop_front(),
                elements.slice(start, rowSize));
  os << "]";
}

void DenseElementsAttr::printElements(raw_ostream &os) const {
  constexpr size_t MaxReadable = 100;
  os << "dense<";
  if (getElements().size() > MaxReadable)
    os << "\"0x" << llvm::toHex(getBytes(getElements())) << "\"";
  else
    printNested(os, isSplat() ? ArrayRef<int64_t>() : getType().getShape(), getElements());
  os << ">";
}

void DenseElementsAttrStorage::print(raw_ostream &os) const {
  DenseElementsAttr(const_cast<DenseElementsAttrStorage *>(this)).printElements(os);
  os << " : " << type;
}

void printFloat(raw_ostream &os, double value) {
  if (!std::isfinite(value)) {
    os << "0x" << llvm::utohexstr(std::bit_cast<uint64_t>(value));
    return;
  }
  // Six places if they are enough, and otherwise as many as it takes.
  std::array<char, 32> text{};
  char *end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 6).ptr;
  if (std::strtod(text.data(), nullptr) != value)
    end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  os.write(text.data(), end - text.data());
}

void printQuoted(raw_ostream &os, StringRef text) {
  llvm::printEscapedString(text, os << '"');
  os << '"';
}

void printSymbol(raw_ostream &os, StringRef name) {
  bool isPlain =
      !name.empty() && !llvm::isDigit(name.front()) && name.front() != '.' &&
      llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
  if (isPlain)
    os << "@" << name;
  else
    printQuoted(os << "@", name);
}

Attribute AttributeList::get(StringRef name) const {
  for (const NamedAttribute &entry : *this)
    if (entry.name == name)
      return entry.value;
  return {};
}

void AttributeList::set(StringRef name, Attribute value) {
  for (NamedAttribute &entry : *this)
    if (entry.name == name) {
      entry.value = value;
      return;
    }
  push_back({name, value});
}

} // namespace toy
