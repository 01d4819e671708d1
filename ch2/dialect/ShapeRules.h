// The shape of each operation's result, from the shapes of its operands. The interpreter asks as
// it runs; from chapter 4 on the compiler asks first. A rule that is broken throws a ProgramError.
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

constexpr size_t MaxRank = 8;

struct OperandInfo {
  ArrayRef<int64_t> shape;
  std::optional<double> value; // Of a scalar, if it is known.
};

/// The part of one axis that a subscript picks.
struct AxisRange {
  int64_t start = 0;
  int64_t size = 1;
  bool isDropped = false;               // An index drops its axis, and a slice keeps it.
  std::optional<unsigned> startOperand; // Set if the start is known only at run time.
};

/// An operation, with what is known of its operands.
class ShapeQuery {
public:
  ShapeQuery(Operation &op, SmallVector<OperandInfo, 4> operands)
      : op(op), operands(std::move(operands)) {}
  /// Takes the shapes from the operands' types, and the values from toy.constant operands.
  explicit ShapeQuery(Operation &op);

  /// Applies the operation's rule.
  Shape inferShape() const;

  Operation &getOp() const { return op; }
  unsigned size() const { return operands.size(); }
  ArrayRef<int64_t> getShape(unsigned i) const { return operands[i].shape; }

  /// `role` is how a message names the operand: "an axis".
  void requireScalar(unsigned i, StringRef role) const;
  /// `hint` ends the message for an operand that is not static.
  int64_t getStaticInteger(unsigned i, StringRef role, StringRef hint = "") const;
  /// The operands from `first` on, as a shape.
  Shape getDimensions(unsigned first) const;
  /// Operand 1, as an axis of operand 0.
  unsigned getAxis() const;
  /// For toy.slice and toy.update: one range for every axis of operand 0.
  SmallVector<AxisRange> getRanges() const;

private:
  Operation &op;
  SmallVector<OperandInfo, 4> operands;
};

using ShapeRule = Shape (*)(const ShapeQuery &);
const OpTable<ShapeRule> &getShapeRules();

/// The shape that is left when the dropped axes are gone.
Shape getKeptShape(ArrayRef<AxisRange> ranges);

/// Throws if no tensor can have this shape.
void checkShapeLimits(ArrayRef<int64_t> shape);
void checkCondition(ArrayRef<int64_t> shape);

} // namespace toy
