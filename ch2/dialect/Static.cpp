// A static value is a scalar that the compiler can work out: a number, the size of an axis, or
// exact arithmetic on those. A size that any other value decides is `?`.
#include "ch2/dialect/TypeQuery.h"

namespace toy {

bool needsStatic(Operation &op, unsigned operand) {
  return op.getDefinition().needsStatic && op.getDefinition().needsStatic(op, operand);
}

const char *getSizeRole(Operation &op, unsigned operand) {
  return op.getDefinition().getSizeRole ? op.getDefinition().getSizeRole(op, operand) : nullptr;
}

bool givesStatic(Operation &op, function_ref<bool(Value)> isStatic) {
  if (op.is(ops::Constant))
    return getScalarConstant(op.getResult()).has_value();
  return op.is(ops::Dim) || (op.hasTrait(KeepsStatic) && llvm::all_of(op.getOperands(), isStatic));
}

std::optional<double> evaluateStatic(Operation &op) {
  if (op.is(ops::Dim)) {
    TypeQuery query(op);
    int64_t size = query.getShape()[query.getAxis()];
    return size == Dynamic ? std::nullopt : std::optional(double(size));
  }
  return op.hasTrait(KeepsStatic) ? evaluateOnConstants(op) : std::nullopt;
}

std::optional<double> evaluateOnConstants(Operation &op) {
  SmallVector<double, 3> numbers;
  for (Value operand : op.getOperands()) {
    std::optional<double> number = getScalarConstant(operand);
    if (!number)
      return std::nullopt;
    numbers.push_back(*number);
  }
  return op.getDefinition().element.compute(numbers.data());
}

} // namespace toy
