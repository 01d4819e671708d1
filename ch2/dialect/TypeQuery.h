// What the rule for an operation's type can ask. The interpreter applies the rules as it runs, and
// from chapter 4 on the compiler applies them first. Only it meets the size `?`. A rule that is
// broken throws a ProgramError.
#pragma once

#include "ch2/dialect/Ops.h"
#include "common/runtime/Error.h"

namespace toy {

constexpr size_t MaxRank = 8;

struct OperandInfo {
  ArrayRef<int64_t> shape;
  ElementType type;
  std::optional<double> value; // Of a scalar, if it is known.
};

struct OperandAxis {
  unsigned operand;
  unsigned axis;
};

/// Two sizes that have to be equal, of which one at least is `?`.
struct LateCheck {
  OperandAxis first, second;
  std::string message; // It shows the shapes of the two operands.
};

/// An operation, with what is known of its operands.
class TypeQuery {
public:
  TypeQuery(Context &context, Operation &op, SmallVector<OperandInfo, 4> operands)
      : context(context), op(op), isRunning(true), operands(std::move(operands)) {}
  /// Takes the shapes from the operands' types, and the values from toy.constant operands.
  explicit TypeQuery(Operation &op);

  /// Applies the operation's rule.
  Type inferType() const { return op.getDefinition().inferType(*this); }
  /// What most rules end in. Throws if no tensor can have this shape.
  TensorType getTensorType(ArrayRef<int64_t> shape, ElementType type = ElementType::F64) const;
  /// With the element type of the first operand.
  TensorType getTypeLikeInput(ArrayRef<int64_t> shape) const {
    return getTensorType(shape, getElementType());
  }
  /// The one type to which the operands from `first` on are converted.
  ElementType promote(unsigned first = 0) const;
  /// `shape`, but `?` wherever the operation's own type says so.
  Shape forgetStatedSizes(Shape shape) const;

  unsigned size() const { return operands.size(); }
  ArrayRef<int64_t> getShape(unsigned i = 0) const { return operands[i].shape; }
  ElementType getElementType(unsigned i = 0) const { return operands[i].type; }
  std::string format(unsigned i = 0) const { return formatShape(getShape(i), getElementType(i)); }
  /// "<2> and <3>"
  std::string formatBoth(unsigned i, unsigned j) const { return format(i) + " and " + format(j); }

  using Explanation = function_ref<std::string()>;
  /// The size that two axes must share. With a `?`, the check is left for the run.
  int64_t match(OperandAxis first, OperandAxis second, Explanation explain) const;
  /// Only a static 1 does. So this goes by the operand's type, even while the program runs.
  bool stretches(OperandAxis of) const;
  /// Lines up two operands, less so many of their last axes.
  void checkBroadcast(unsigned i, unsigned j, Explanation explain, size_t ignored = 0) const;
  /// `role` is how a message names the operand: "an axis".
  void requireScalar(unsigned i, StringRef role) const;
  int64_t getStaticInteger(unsigned i, StringRef role) const;
  /// For an operand that decides a size. `Dynamic`, if it is not static.
  int64_t getInteger(unsigned i) const;
  int64_t getStep(unsigned i) const;
  /// The operands from `first` on, as a shape.
  Shape getDimensions(unsigned first = 0) const;
  /// Operand `i`, as an axis of operand `of`. It is the first axis if there is no such operand.
  unsigned getAxis(unsigned i = ReductionOp::Axis, unsigned of = 0) const;

  Context &context;
  Operation &op;
  bool isRunning = false;
  /// Where to list what is left for the run, if anyone wants to know.
  std::vector<LateCheck> *lateChecks = nullptr;

private:
  SmallVector<OperandInfo, 4> operands;
};

/// Shapes line up at their last axes. Along each, the sizes must be equal, or one must be 1. This
/// is the result for two that have been checked.
Shape broadcast(ArrayRef<int64_t> a, ArrayRef<int64_t> b);

/// Gives `size`, or throws.
int64_t checkDimension(int64_t size);
/// Whether it fits in memory shows when it is allocated, and fusion may see to it that it never is.
void checkShapeLimits(ArrayRef<int64_t> shape);
void checkCondition(ArrayRef<int64_t> shape);

std::string explainBadDimension(int64_t size);
std::string explainBadCondition(ArrayRef<int64_t> shape);
std::string explainHugeShape(ArrayRef<int64_t> shape);

// What is static is decided in Static.cpp, and by each row's `needsStatic`.

/// For that: the operands from `First` on.
template <unsigned First> bool staticFrom(Operation &, unsigned operand) {
  return operand >= First;
}

inline bool staticLast(Operation &op, unsigned operand) {
  return operand + 1 == op.getNumOperands();
}
/// For `getSizeRole`.
template <unsigned First> const char *dimensionsFrom(Operation &, unsigned operand) {
  return operand >= First ? "a dimension" : nullptr;
}

bool needsStatic(Operation &op, unsigned operand);
/// Null unless the operand decides a size.
const char *getSizeRole(Operation &op, unsigned operand);
/// Whether the result of `op` is static, given which of its operands are.
bool givesStatic(Operation &op, function_ref<bool(Value)> isStatic);
/// That result, if it is static and every operand has its shape.
std::optional<double> evaluateStatic(Operation &op);

/// The result of any element-wise operation whose operands are all scalar constants.
std::optional<double> evaluateOnConstants(Operation &op);

} // namespace toy
