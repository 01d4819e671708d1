// A static value is a scalar that the compiler can work out: a number, the size of an axis, or
// exact arithmetic on those. Only such a value may decide a shape.
#include "ch2/dialect/TypeQuery.h"

namespace toy {

Values getStaticOperands(Operation &op) {
  Values operands;
  for (unsigned i = 0; op.getDefinition().needsStatic && i < op.getNumOperands(); ++i)
    if (op.getDefinition().needsStatic(op, i))
      operands.push_back(op.getOperand(i));
  return operands;
}

bool givesStatic(Operation &op, function_ref<bool(Value)> isStatic) {
  if (op.is(ops::Constant))
    return getScalarConstant(op.getResult()).has_value();
  return op.is(ops::Dim) || (op.hasTrait(KeepsStatic) && llvm::all_of(op.getOperands(), isStatic));
}

std::optional<double> evaluateStatic(Operation &op) {
  if (op.is(ops::Dim)) {
    TypeQuery query(op);
    return double(query.getShape()[query.getAxis()]);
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
