// What the rule for an operation's type can ask. The interpreter applies the rules as it runs, and
// from chapter 4 on the compiler applies them first. A rule that is broken throws a ProgramError.
#pragma once

#include "ch2/dialect/Ops.h"

namespace toy {

constexpr size_t MaxRank = 8;

struct OperandInfo {
  ArrayRef<int64_t> shape;
  std::optional<double> value; // Of a scalar, if it is known.
};

/// An operation, with what is known of its operands.
class TypeQuery {
public:
  TypeQuery(Context &context, Operation &op, SmallVector<OperandInfo, 4> operands)
      : context(context), op(op), operands(std::move(operands)) {}
  /// Takes the shapes from the operands' types, and the values from toy.constant operands.
  explicit TypeQuery(Operation &op);

  /// Applies the operation's rule.
  Type inferType() const { return op.getDefinition().inferType(*this); }
  /// What most rules end in. Throws if no tensor can have this shape.
  TensorType getTensorType(ArrayRef<int64_t> shape) const;

  unsigned size() const { return operands.size(); }
  ArrayRef<int64_t> getShape(unsigned i = 0) const { return operands[i].shape; }
  /// `role` is how a message names the operand: "an axis".
  void requireScalar(unsigned i, StringRef role) const;
  /// `hint` ends the message for an operand that is not static.
  int64_t getStaticInteger(unsigned i, StringRef role, StringRef hint = "") const;
  int64_t getStep(unsigned i) const;
  /// The operands from `first` on, as a shape.
  Shape getDimensions(unsigned first = 0) const;
  /// Operand `i`, as an axis of operand `of`. It is the first axis if there is no such operand.
  unsigned getAxis(unsigned i = ReductionOp::Axis, unsigned of = 0) const;

  Context &context;
  Operation &op;

private:
  SmallVector<OperandInfo, 4> operands;
};

/// Shapes line up at their last axes. Along each, the sizes must be equal, or one must be 1.
std::optional<Shape> broadcast(ArrayRef<int64_t> a, ArrayRef<int64_t> b);
/// Gives `size`, or throws.
int64_t checkDimension(int64_t size);
void checkCondition(ArrayRef<int64_t> shape);
/// "<2> and <3>"
std::string formatBoth(ArrayRef<int64_t> a, ArrayRef<int64_t> b);

// What is static is decided by these three, in Static.cpp, and by each row's `needsStatic`.

/// For that: the operands from `First` on.
template <unsigned First> bool staticFrom(Operation &, unsigned operand) {
  return operand >= First;
}

inline bool staticLast(Operation &op, unsigned operand) {
  return operand + 1 == op.getNumOperands();
}
/// The operands that have to be static.
Values getStaticOperands(Operation &op);
/// Whether the result of `op` is static, given which of its operands are.
bool givesStatic(Operation &op, function_ref<bool(Value)> isStatic);
/// That result, if it is static and every operand has its shape.
std::optional<double> evaluateStatic(Operation &op);

/// The result of any element-wise operation whose operands are all scalar constants.
std::optional<double> evaluateOnConstants(Operation &op);

} // namespace toy
