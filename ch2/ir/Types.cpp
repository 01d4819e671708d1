// Gets, compares and prints the built-in types.
#include "ch2/ir/Types.h"

#include "common/runtime/Error.h"

#include "llvm/Support/InterleavedRange.h"

#include <numeric>

namespace toy {

int64_t countElements(ArrayRef<int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t(1), multiplySizes);
}

Shape dropUnitAxes(ArrayRef<int64_t> shape) {
  return llvm::filter_to_vector<4>(shape, [](int64_t size) { return size != 1; });
}

Shape getStrides(ArrayRef<int64_t> shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = multiplySizes(strides[axis - 1], shape[axis - 1]);
  return strides;
}

bool areCompatible(ArrayRef<Type> first, ArrayRef<Type> second) {
  return llvm::equal(first, second, [](Type a, Type b) { return a == b || a.isCompatibleWith(b); });
}

TensorType TensorType::get(Context &context, ArrayRef<int64_t> shape, ElementType elementType) {
  return TensorType(context.getUniquer().get<Storage>({true, elementType, shape}));
}

TensorType TensorType::getUnranked(Context &context, ElementType elementType) {
  return TensorType(context.getUniquer().get<Storage>({false, elementType, {}}));
}

bool TensorTypeStorage::isCompatibleWith(TypeStorage &other) const {
  auto tensor = Type(&other).dyn_cast<TensorType>();
  return tensor && (this == &other || !isRanked || !tensor.isRanked());
}

void TensorTypeStorage::print(raw_ostream &os) const {
  printContents(os << "tensor", TensorType(const_cast<TensorTypeStorage *>(this)));
}

FunctionType FunctionType::get(Context &context, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  return FunctionType(context.getUniquer().get<Storage>({inputs, results}));
}

void FunctionTypeStorage::print(raw_ostream &os) const { printSignature(os, inputs, results); }

void printContents(raw_ostream &os, TensorType type) {
  os << (type.isRanked() ? "<" : "<*x");
  for (int64_t size : type.getShape())
    os << formatSize(size) << "x";
  os << getInfo(type.getElementType()).name << ">";
}

void printResultTypes(raw_ostream &os, ArrayRef<Type> results) {
  if (results.size() == 1)
    os << results.front();
  else
    os << "(" << llvm::interleaved(results) << ")";
}

void printSignature(raw_ostream &os, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  os << "(" << llvm::interleaved(inputs) << ") -> ";
  printResultTypes(os, results);
}

} // namespace toy
