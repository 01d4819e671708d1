// Lowers `while j < n { ...; j += step; }` as the `for` that it is. Then `j` has an integer twin
// with known bounds, as a loop variable has, and `x[j]` needs no conversion and often no check.
#include "ch2/dialect/Ops.h"
#include "ch5/lower/Lowering.h"

namespace toy {

/// What `value` is on every turn of `loop`, if that is one whole number, and a sum of two such
/// cannot round.
static std::optional<WholeNumber> getInvariant(Lowering &l, Value value, Operation &loop) {
  std::optional<WholeNumber> whole;
  if (std::optional<double> constant = getScalarConstant(value))
    whole = l.wholeNumbers.lookup(l.number(*constant));
  else if (!isDefinedInside(value, loop))
    whole = l.wholeNumbers.lookup(l.get(value));
  return whole && std::max(-whole->min, whole->max) < ExactLimit / 2 ? whole : std::nullopt;
}

/// The `j < n` or `j <= n`, if that is all that the loop's condition does.
static Operation *getTest(Operation &loop) {
  Block &head = loop.getBody(0);
  Operation *test = head.getTerminator().getOperand().getDefiningOp();
  bool isPlain = test && (test->is(ops::Lt) || test->is(ops::Le)) &&
                 llvm::is_contained(head.getArguments(), test->getOperand(BinaryOp::Lhs)) &&
                 head.getTerminator().getOperands(ConditionOp::Carried) == head.getArguments() &&
                 llvm::all_of(llvm::drop_end(head),
                              [&](Operation &op) { return &op == test || op.is(ops::Constant); });
  return isPlain ? test : nullptr;
}

/// What each turn adds to the carried value at `position`.
static std::optional<WholeNumber> getStep(Lowering &l, Operation &loop, unsigned position) {
  Block &body = loop.getBody(1);
  Operation *sum = getDefiningOp(body.getTerminator().getOperand(position), ops::Add);
  if (!sum || sum->getOperand(BinaryOp::Lhs) != body.getArgument(position))
    return std::nullopt;
  return getInvariant(l, sum->getOperand(BinaryOp::Rhs), loop);
}

std::optional<Values> lowerCountedWhile(Lowering &l, Operation &op) {
  Operation *test = getTest(op);
  if (!test)
    return std::nullopt;
  unsigned position = test->getOperand(BinaryOp::Lhs).getIndex();
  std::optional<WholeNumber> first = getInvariant(l, op.getOperand(position), op);
  std::optional<WholeNumber> bound = getInvariant(l, test->getOperand(BinaryOp::Rhs), op);
  std::optional<WholeNumber> step = getStep(l, op, position);
  if (!first || !bound || !step || step->min < 1)
    return std::nullopt;

  // The f64 goes round too, since the program may use it afterwards.
  int64_t beyond = test->is(ops::Le) ? 1 : 0;
  size_t counter = l.getAll(ArrayRef<Value>(op.getOperands()).take_front(position)).size();
  auto buildTurn = [&](ArrayRef<Value> carried) {
    Value index = carried.consume_front();
    double last = std::max(first->min, bound->max + double(beyond) - 1);
    l.wholeNumbers.track(carried[counter], {index, first->min, last});
    return l.lowerBlock(op.getBody(1), carried);
  };
  return l.buildFor(first->index, l.add(bound->index, beyond), step->index,
                    l.getAll(op.getOperands()), buildTurn);
}

} // namespace toy
