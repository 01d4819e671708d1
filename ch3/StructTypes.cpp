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
    self().contents = getContents(body.fieldTypes);
    self().contents.hasEveryShape = false; // Only a literal type can say that.
    self().body = std::move(body);
    return success();
  });
}

Contents getContents(Type type) {
  if (auto tensor = type.dyn_cast<TensorType>())
    return {1, 1, tensor.isRanked(), tensor.isRanked(), tensor.isDynamic()};
  if (type.isa<StructType>())
    return static_cast<StructTypeStorage *>(type.getStorage())->contents;
  if (type.isa<NamedStructType>())
    return static_cast<NamedStructTypeStorage *>(type.getStorage())->contents;
  return {.hasEveryShape = false};
}

Contents getContents(ArrayRef<Type> fieldTypes) {
  Contents all{.leaves = fieldTypes.empty() ? 1U : 0U};
  for (Type type : fieldTypes) {
    Contents field = getContents(type);
    all.tensors = llvm::SaturatingAdd(all.tensors, field.tensors);
    all.leaves = llvm::SaturatingAdd(all.leaves, field.leaves);
    all.hasAnyShape |= field.hasAnyShape;
    all.hasEveryShape &= field.hasEveryShape;
    all.hasDynamicSize |= field.hasDynamicSize;
  }
  return all;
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

static Type readFieldType(Reader &reader) {
  Location loc = reader.getLoc();
  Type type = reader.readType();
  if (!type.isa<TensorType>() && !isStruct(type))
    throw LocatedError(loc, "a field must be a tensor or a struct");
  return type;
}

static Type readStructType(Reader &reader) {
  SmallVector<Type> fieldTypes;
  reader.expect("<");
  reader.readList(">", [&] { fieldTypes.push_back(readFieldType(reader)); });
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
    body.fieldTypes.push_back(readFieldType(reader));
  });
  if (reader.consumeWord("destructor"))
    body.destructor = reader.readSymbol();
  reader.expect(">");
  if (failed(type.setBody(reader.getContext(), std::move(body))))
    throw LocatedError(loc, "struct '" + type.getName().str() + "' already has another body");
  return type;
}

void addStructTypes(Dialect &dialect) {
  dialect.types["toy.struct"] = readStructType;
  dialect.types["toy.named_struct"] = readNamedStructType;
}

} // namespace toy
