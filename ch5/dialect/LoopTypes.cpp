// Gets and prints the types of the loop level.
#include "ch5/dialect/LoopTypes.h"

namespace toy {

ScalarType ScalarType::get(Context &context, ScalarKind kind) {
  return ScalarType(context.getUniquer().get<Storage>(kind));
}

void ScalarTypeStorage::print(raw_ostream &os) const {
  constexpr StringLiteral Integers[] = {"i1", "i64", "index"};
  auto kind = size_t(scalarKind);
  os << (kind < ElementTypes.size() ? StringRef(ElementTypes[kind].name)
                                    : StringRef(Integers[kind - ElementTypes.size()]));
}

bool isFloat(Type type) {
  auto scalar = type.dyn_cast<ScalarType>();
  return scalar && scalar.getKind() < ScalarKind::I1;
}

VectorType VectorType::get(Context &context, int64_t lanes, Type element) {
  return VectorType(context.getUniquer().get<Storage>({lanes, element}));
}

int64_t getLanes(Type type) {
  return type.isa<VectorType>() ? type.cast<VectorType>().getLanes() : 1;
}

MemRefType MemRefType::get(Context &context, TensorType contents) {
  return MemRefType(context.getUniquer().get<Storage>(contents));
}

MemRefType MemRefType::get(Context &context, ArrayRef<int64_t> shape, ElementType type) {
  return get(context, TensorType::get(context, shape, type));
}

void MemRefTypeStorage::print(raw_ostream &os) const { printContents(os << "memref", contents); }

ArrayRef<int64_t> getShapeOf(Type type) {
  auto tensor = type.dyn_cast<TensorType>();
  return tensor ? tensor.getShape() : type.cast<MemRefType>().getShape();
}

bool isDynamic(Type type) {
  return !type.isElement() && llvm::is_contained(getShapeOf(type), Dynamic);
}

ElementType getElementType(Type type) {
  if (auto vector = type.dyn_cast<VectorType>())
    return getElementType(vector.getElementType());
  if (isFloat(type))
    return ElementType(type.cast<ScalarType>().getKind());
  auto buffer = type.dyn_cast<MemRefType>();
  return (buffer ? buffer.getContents() : type.cast<TensorType>()).getElementType();
}

int64_t countBytes(Type type) { return countElements(getShapeOf(type)) * getElementBytes(type); }

} // namespace toy
