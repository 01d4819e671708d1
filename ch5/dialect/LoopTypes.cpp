// Gets and prints the types of the loop level.
#include "ch5/dialect/LoopTypes.h"

namespace toy {

ScalarType ScalarType::get(Context &context, ScalarKind kind) {
  return ScalarType(context.getUniquer().get<Storage>(kind));
}

void ScalarTypeStorage::print(raw_ostream &os) const {
  constexpr StringLiteral Names[] = {"f64", "i1", "i64", "index"};
  os << Names[size_t(scalarKind)];
}

bool isFloat(Type type) {
  auto scalar = type.dyn_cast<ScalarType>();
  return scalar && scalar.getKind() == ScalarKind::F64;
}

int64_t getByteWidth(Type type) {
  return type.cast<ScalarType>().getKind() == ScalarKind::I1 ? 1 : 8;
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

MemRefType MemRefType::get(Context &context, ArrayRef<int64_t> shape) {
  return get(context, TensorType::get(context, shape));
}

void MemRefTypeStorage::print(raw_ostream &os) const {
  os << (contents.isRanked() ? "memref<" : "memref<*x");
  printDimensions(os, contents.getShape());
  os << "f64>";
}

ArrayRef<int64_t> getShapeOf(Type type) {
  auto tensor = type.dyn_cast<TensorType>();
  return tensor ? tensor.getShape() : type.cast<MemRefType>().getShape();
}

} // namespace toy
