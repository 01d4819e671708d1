// Reads types and attributes.
#include "ch2/text/Reader.h"
#include "common/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

namespace toy {

// type = tensor-type | "!" NAME ...
Type Reader::readType() {
  Location loc = getLoc();
  if (consumeWord("tensor"))
    return readTensorType();
  if (!consume("!"))
    failHere("expected a type");
  StringRef name = readWord();
  if (auto *readRest = dialect.types.lookup(name))
    return readRest(*this);
  throw LocatedError(loc, name == "toy.struct" || name == "toy.named_struct"
                              ? describeLaterFeature("structs", 3)
                              : "unknown type '!" + name.str() + "'");
}

// tensor-type = "tensor" "<" ( "*x" | { ( INTEGER | "?" ) "x" } ) ( "f64" | "f32" ) ">"
Type Reader::readTensorType() {
  expect("<");
  bool isRanked = !consume("*x");
  Shape shape;
  double count = 1;
  while (isRanked && (isAtDigit() || isAt("?"))) {
    bool isStatic = !consume("?");
    shape.push_back(isStatic ? readInteger() : Dynamic);
    count *= isStatic && shape.back() > 0 ? double(shape.back()) : 1;
    if (count > double(MaxElements) || (isStatic && shape.back() > MaxElements))
      failHere("this is larger than any memory");
    expect("x");
  }
  Location loc = getLoc();
  ElementType element = readElementType();
  if (!isRanked && element != ElementType::F64)
    throw LocatedError(loc, "a tensor of unknown shape is written with f64, whatever it holds");
  expect(">");
  return isRanked ? TensorType::get(getContext(), shape, element)
                  : TensorType::getUnranked(getContext());
}

ElementType Reader::readElementType() {
  for (auto [i, info] : llvm::enumerate(ElementTypes))
    if (consume(info.name))
      return ElementType(i);
  failHere("expected 'f64' or 'f32'");
}

SmallVector<Type> Reader::readResultTypes() {
  if (!consume("("))
    return {readType()};
  SmallVector<Type> types;
  readList(")", [&] { types.push_back(readType()); });
  return types;
}

void Reader::readAttributes(AttributeList &attributes) {
  if (!consume("{"))
    return;
  readList("}", [&] {
    Location loc = getLoc();
    StringRef name = StringAttr::get(getContext(), readWord()).getValue();
    if (name.contains('.'))
      throw LocatedError(loc, "only a pass may set an attribute with a '.' in its name");
    attributes.set(name, consume("=") ? readAttribute() : UnitAttr::get(getContext()));
  });
}

// attribute = STRING | SYMBOL | INTEGER [ ":" "i64" ] | "[" attributes "]" | dense
Attribute Reader::readAttribute() {
  if (isAt("\""))
    return StringAttr::get(getContext(), readString());
  if (isAt("@"))
    return StringAttr::get(getContext(), readSymbol());
  if (consumeWord("dense"))
    return readDenseElements();
  if (consume("[")) {
    SmallVector<Attribute> elements;
    readList("]", [&] { elements.push_back(readAttribute()); });
    return ArrayAttr::get(getContext(), elements);
  }
  if (!isAtDigit() && !isAt("-"))
    failHere("expected an attribute");
  int64_t value = readInteger();
  if (consume(":"))
    expect("i64");
  return IntegerAttr::get(getContext(), value);
}

// elements = FLOAT | "[" elements { "," elements } "]"
Shape Reader::readNestedElements(std::vector<double> &elements) {
  if (!consume("[")) {
    elements.push_back(readFloat());
    return {};
  }
  int64_t rows = 0;
  Shape shape;
  readList("]", [&] {
    Location loc = getLoc();
    Shape row = readNestedElements(elements);
    if (rows++ > 0 && row != shape)
      throw LocatedError(loc, "this row has another shape than the one before it");
    shape = row;
  });
  shape.insert(shape.begin(), rows);
  return shape;
}

// dense = "dense" "<" ( elements | HEX-STRING ) ">" ":" tensor-type
Attribute Reader::readDenseElements() {
  expect("<");
  Location loc = getLoc();
  std::vector<double> elements;
  Shape written;
  if (isAt("\"")) {
    std::string text = readString();
    std::string bytes;
    if (!text.starts_with("0x") || text.size() % 16 != 2 || text.size() == 2 ||
        !llvm::tryGetFromHex(StringRef(text).drop_front(2), bytes))
      throw LocatedError(loc, "expected '0x' and 16 hexadecimal digits for each element");
    elements.resize(bytes.size() / sizeof(double));
    std::memcpy(elements.data(), bytes.data(), bytes.size());
  } else {
    written = readNestedElements(elements);
  }
  expect(">");
  expect(":");

  auto type = readType().dyn_cast<TensorType>();
  if (!type || !type.isRanked() || type.isDynamic() || type.getElementType() != ElementType::F64 ||
      elements.empty())
    throw LocatedError(
        loc, "dense elements need a tensor type with a shape that is static, and f64 numbers");
  bool isFlatFit =
      elements.size() == 1 || int64_t(elements.size()) == countElements(type.getShape());
  if (written.empty() ? !isFlatFit : ArrayRef(written) != type.getShape())
    throw LocatedError(loc, "these elements do not have the shape " + formatShape(type.getShape()));
  return DenseElementsAttr::get(getContext(), type, elements);
}

} // namespace toy
