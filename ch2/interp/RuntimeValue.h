// The values that the interpreter computes with.
#pragma once

#include "ch2/ir/Types.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace toy {

/// Anything larger than a number. Copying a RuntimeValue shares its object.
class Object : public llvm::RefCountedBase<Object> {
public:
  virtual ~Object() = default;
};

/// The IR's types say which member means something. A scalar tensor is a plain number.
struct RuntimeValue {
  template <typename Derived> Derived &as() const { return static_cast<Derived &>(*object); }

  double number = 0;
  int64_t integer = 0;
  llvm::IntrusiveRefCntPtr<Object> object = nullptr;
  /// Of a tensor. Whichever it is, the elements are kept as doubles.
  ElementType type = ElementType::F64;
};

using RuntimeValues = SmallVector<RuntimeValue, 4>;

/// A tensor of zeros.
RuntimeValue makeTensor(ArrayRef<int64_t> shape);
/// Takes every element, or one to fill the tensor with.
RuntimeValue makeTensor(ArrayRef<int64_t> shape, ArrayRef<double> elements);

ArrayRef<int64_t> getShape(const RuntimeValue &tensor);

/// In row-major order. For a scalar this points into `tensor` itself.
ArrayRef<double> getElements(const RuntimeValue &tensor);

/// Copies the elements first if anything else shares them, so no other value sees a change.
llvm::MutableArrayRef<double> getMutableElements(RuntimeValue &tensor);

RuntimeValue convert(RuntimeValue tensor, ElementType type);

/// Steps through `shape` in row-major order. For each point it gives `start` plus the sum of each
/// coordinate times its stride. Transposing, slicing and broadcasting are choices of strides.
void forEachOffset(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides, int64_t start,
                   function_ref<void(int64_t)> visit);

/// A new tensor of `shape`, from the elements of `source` that forEachOffset picks.
RuntimeValue gather(const RuntimeValue &source, ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                    int64_t start = 0);

RuntimeValue broadcastTo(const RuntimeValue &source, ArrayRef<int64_t> shape);

} // namespace toy
