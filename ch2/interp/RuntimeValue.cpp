// Tensors in the interpreter: a shape and a vector, copied on write.
#include "ch2/interp/RuntimeValue.h"

#include "common/runtime/Limits.h"

namespace toy {
namespace {

struct Tensor : Object {
  explicit Tensor(ArrayRef<int64_t> shape) : shape(shape), elements(countElements(shape)) {}
  Shape shape;
  runtime::ElementVector elements;
};

} // namespace

RuntimeValue makeTensor(ArrayRef<int64_t> shape) {
  return {.object = shape.empty() ? nullptr : new Tensor(shape)};
}

RuntimeValue makeTensor(ArrayRef<int64_t> shape, ArrayRef<double> elements) {
  RuntimeValue tensor = makeTensor(shape);
  if (elements.size() == 1)
    llvm::fill(getMutableElements(tensor), elements.front());
  else
    llvm::copy(elements, getMutableElements(tensor).begin());
  return tensor;
}

ArrayRef<int64_t> getShape(const RuntimeValue &tensor) {
  return tensor.object ? ArrayRef(tensor.as<Tensor>().shape) : ArrayRef<int64_t>();
}

ArrayRef<double> getElements(const RuntimeValue &tensor) {
  return tensor.object ? ArrayRef<double>(tensor.as<Tensor>().elements) : ArrayRef(tensor.number);
}

llvm::MutableArrayRef<double> getMutableElements(RuntimeValue &tensor) {
  if (!tensor.object)
    return tensor.number;
  if (tensor.object->UseCount() > 1)
    tensor.object = new Tensor(tensor.as<Tensor>());
  return tensor.as<Tensor>().elements;
}

RuntimeValue convert(RuntimeValue tensor, ElementType type) {
  if (isWider(tensor.type, type))
    for (double &element : getMutableElements(tensor))
      element = getInfo(type).round(element);
  tensor.type = type;
  return tensor;
}

void forEachOffset(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides, int64_t start,
                   function_ref<void(int64_t)> visit) {
  if (shape.empty())
    return visit(start);
  if (llvm::is_contained(shape, 0))
    return;
  for (int64_t i = 0; i < shape.front(); ++i)
    forEachOffset(shape.drop_front(), strides.drop_front(), start + i * strides.front(), visit);
}

RuntimeValue gather(const RuntimeValue &source, ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                    int64_t start) {
  RuntimeValue result = makeTensor(shape);
  ArrayRef<double> from = getElements(source);
  double *to = getMutableElements(result).data();
  forEachOffset(shape, strides, start, [&](int64_t offset) { *to++ = from[offset]; });
  return result;
}

RuntimeValue broadcastTo(const RuntimeValue &source, ArrayRef<int64_t> shape) {
  ArrayRef<int64_t> sourceShape = getShape(source);
  if (sourceShape == shape)
    return source;
  // A stride of 0 repeats an element along an axis that the source lacks, or has only one of.
  Shape sourceStrides = getStrides(sourceShape);
  Shape strides(shape.size(), 0);
  auto sharedAxes = int(std::min(shape.size(), sourceShape.size()));
  for (int back = 1; back <= sharedAxes; ++back)
    if (sourceShape.end()[-back] != 1)
      strides.end()[-back] = sourceStrides.end()[-back];
  return gather(source, shape, strides);
}

} // namespace toy
