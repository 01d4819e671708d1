// Gets, compares and prints the built-in types.
#include "ch2/ir/Types.h"

namespace toy {

int64_t countElements(ArrayRef<int64_t> shape) { return llvm::product_of(shape); }

Shape getStrides(ArrayRef<int64_t> shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

bool areCompatible(ArrayRef<Type> first, ArrayRef<Type> second) {
  return llvm::equal(first, second, [](Type a, Type b) { return a == b || a.isCompatibleWith(b); });
}

TensorType TensorType::get(Context &context, ArrayRef<int64_t> shape) {
  return TensorType(context.getUniquer().get<Storage>({true, shape}));
}

TensorType TensorType::getUnranked(Context &context) {
  return TensorType(context.getUniquer().get<Storage>({false, {}}));
}

bool TensorTypeStorage::isCompatibleWith(TypeStorage &other) const {
  auto tensor = Type(&other).dyn_cast<TensorType>();
  return tensor && (this == &other || !isRanked || !tensor.isRanked());
}

void TensorTypeStorage::print(raw_ostream &os) const {
  os << (isRanked ? "tensor<" : "tensor<*x");
  printDimensions(os, shape);
  os << "f64>";
}

FunctionType FunctionType::get(Context &context, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  return FunctionType(context.getUniquer().get<Storage>({inputs, results}));
}

void FunctionTypeStorage::print(raw_ostream &os) const { printSignature(os, inputs, results); }

void printDimensions(raw_ostream &os, ArrayRef<int64_t> shape) {
  for (int64_t size : shape)
    os << size << "x";
}

static void printTypeList(raw_ostream &os, ArrayRef<Type> types) {
  os << "(";
  llvm::interleaveComma(types, os);
  os << ")";
}

void printResultTypes(raw_ostream &os, ArrayRef<Type> results) {
  if (results.size() == 1)
    os << results.front();
  else
    printTypeList(os, results);
}

void printSignature(raw_ostream &os, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  printTypeList(os, inputs);
  printResultTypes(os << " -> ", results);
}

} // namespace toy
