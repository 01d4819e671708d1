// Gets, prints and reads the struct types.
#include "ch3/StructTypes.h"

#include "ch2/text/Reader.h"

namespace toy {

StructType StructType::get(Context &context, ArrayRef<Type> fieldTypes) {
  return StructType(context.getUniquer().get<Storage>(fieldTypes));
}

NamedStructType NamedStructType::get(Context &context, StringRef name) {
  return NamedStructType(context.getUniquer().get<Storage>(name));
}

LogicalResult NamedStructType::setBody(Context &context, StructBody body) const {
  return context.getUniquer().mutate([&] {
    if (self().body)
      return success(self().body == body);
    self().body = std::move(body);
    return success();
  });
}

bool isStruct(Type type) { return type.isa<StructType>() || type.isa<NamedStructType>(); }

ArrayRef<Type> getFieldTypes(Type type) {
  if (auto literal = type.dyn_cast<StructType>())
    return literal.getFieldTypes();
  const StructBody *body = type.cast<NamedStructType>().getBody();
  return body ? ArrayRef(body->fieldTypes) : ArrayRef<Type>();
}

bool StructTypeStorage::isCompatibleWith(TypeStorage &other) const {
  return isStruct(Type(&other)) && areCompatible(fieldTypes, getFieldTypes(Type(&other)));
}

/// Once its shapes are known, a named struct becomes a literal one.
bool NamedStructTypeStorage::isCompatibleWith(TypeStorage &other) const {
  if (other.is<StructTypeStorage>())
    return body && areCompatible(body->fieldTypes, getFieldTypes(Type(&other)));
  return this == &other;
}

void StructTypeStorage::print(raw_ostream &os) const {
  llvm::interleaveComma(fieldTypes, os << "!toy.struct<");
  os << ">";
}

void NamedStructTypeStorage::print(raw_ostream &os) const {
  printQuoted(os << "!toy.named_struct<", name);
  if (body) {
    llvm::interleaveComma(
        llvm::zip(body->fieldNames, body->fieldTypes), os << " {",
        [&](auto field) { os << std::get<0>(field) << ": " << std::get<1>(field); });
    os << "}";
    if (!body->destructor.empty())
      printSymbol(os << " destructor ", body->destructor);
  }
  os << ">";
}

static Type readStructType(Reader &reader) {
  SmallVector<Type> fieldTypes;
  reader.expect("<");
  reader.readList(">", [&] { fieldTypes.push_back(reader.readType()); });
  return StructType::get(reader.getContext(), fieldTypes);
}

static Type readNamedStructType(Reader &reader) {
  reader.expect("<");
  Location loc = reader.getLoc();
  auto type = NamedStructType::get(reader.getContext(), reader.readString());
  StructBody body;
  reader.expect("{");
  reader.readList("}", [&] {
    body.fieldNames.emplace_back(reader.readWord());
    reader.expect(":");
    body.fieldTypes.push_back(reader.readType());
  });
  if (reader.consumeWord("destructor"))
    body.destructor = reader.readSymbol();
  reader.expect(">");
  if (failed(type.setBody(reader.getContext(), std::move(body))))
    throw ReadError{loc, "struct '" + type.getName().str() + "' already has another body"};
  return type;
}

void addStructTypes(Dialect &dialect) {
  dialect.types["toy.struct"] = readStructType;
  dialect.types["toy.named_struct"] = readNamedStructType;
}

} // namespace toy
