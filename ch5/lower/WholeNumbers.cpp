// Interval arithmetic. The integer twin of each operation is built at once; if no index ever uses
// it, it is erased as dead.
#include "ch5/lower/WholeNumbers.h"

#include "common/runtime/Checks.h"

namespace toy {

std::optional<WholeNumber> WholeNumbers::lookup(Value number) {
  if (auto found = known.find(number); found != known.end())
    return found->second;
  std::optional<double> constant = getFloatConstant(number);
  if (!constant || number.getType() != builder.f64 || !runtime::isWhole(*constant) ||
      std::abs(*constant) > ExactLimit)
    return std::nullopt;
  return WholeNumber{builder.index(int64_t(*constant)), *constant, *constant};
}

WholeNumber WholeNumbers::get(Value checked) {
  std::optional<WholeNumber> whole = lookup(checked);
  assert(whole && "the result of a check is always tracked");
  return *whole;
}

WholeNumber WholeNumbers::getSize(Value extent) {
  return {extent, double(getIntegerConstant(extent).value_or(0)),
          double(std::min(getUpperBound(extent), MaxElements))};
}

Value WholeNumbers::getExtent(WholeNumber size) {
  if (size.min >= size.max || size.max <= 0)
    return builder.index(int64_t(std::max(size.max, 0.0)));
  Value extent = size.min < 0 ? builder.max(size.index, builder.index(0)) : size.index;
  return size.max >= double(std::min(getUpperBound(extent), MaxElements))
             ? extent
             : builder.min(extent, builder.index(int64_t(size.max)));
}

Value WholeNumbers::materialize(WholeNumber whole) {
  Value number = builder.indexToFloat(whole.index);
  known[number] = whole;
  return number;
}

bool WholeNumbers::canPropagate(Operation &op) {
  return op.is(ops::Add) || op.is(ops::Sub) || op.is(ops::Mul) || op.is(ops::Minimum) ||
         op.is(ops::Maximum);
}

static std::pair<double, double> getBounds(Operation &op, WholeNumber a, WholeNumber b) {
  if (op.is(ops::Add))
    return {a.min + b.min, a.max + b.max};
  if (op.is(ops::Sub))
    return {a.min - b.max, a.max - b.min};
  if (op.is(ops::Minimum))
    return {std::min(a.min, b.min), std::min(a.max, b.max)};
  if (op.is(ops::Maximum))
    return {std::max(a.min, b.min), std::max(a.max, b.max)};
  return std::minmax({a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max});
}

static Value buildTwin(LoopBuilder &builder, Operation &op, Value a, Value b) {
  if (op.is(ops::Add))
    return builder.add(a, b);
  if (op.is(ops::Sub))
    return builder.subtract(a, b);
  if (op.is(ops::Mul))
    return builder.apply(arith::MulI, {a, b});
  return op.is(ops::Minimum) ? builder.min(a, b) : builder.max(a, b);
}

void WholeNumbers::propagate(Value number) {
  Operation *op = number.getDefiningOp();
  if (!op || !canPropagate(*op))
    return;
  std::optional<WholeNumber> a = lookup(op->getOperand(BinaryOp::Lhs));
  std::optional<WholeNumber> b = a ? lookup(op->getOperand(BinaryOp::Rhs)) : std::nullopt;
  if (!a || !b)
    return;

  auto [min, max] = getBounds(*op, *a, *b);
  // A small step from a huge number gives a huge one, and no check lets that pass, rounded or not.
  constexpr double Small = 0x1p30;
  double sizeOfA = std::max(-a->min, a->max);
  double sizeOfB = std::max(-b->min, b->max);
  bool isSmallStep = !op->is(ops::Mul) && std::min(sizeOfA, sizeOfB) <= Small;
  if (std::max({-min, max, sizeOfA, sizeOfB}) >= ExactLimit && !isSmallStep)
    return;
  // What may have been rounded stays huge, even after a step back.
  known[number] = {buildTwin(builder, *op, a->index, b->index),
                   min <= -ExactLimit ? std::min(min, -MaxLoopBound) : min,
                   max >= ExactLimit ? std::max(max, MaxLoopBound) : max};
}

void WholeNumbers::propagateRemainder(Value number, Value dividend, Value divisor) {
  std::optional<WholeNumber> a = lookup(dividend);
  std::optional<WholeNumber> b = a ? lookup(divisor) : std::nullopt;
  if (!a || !b || a->min < 0 || b->min < 1 || std::max(a->max, b->max) >= ExactLimit)
    return;
  Value quotient = builder.apply(arith::DivUI, {a->index, b->index});
  known[number] = {builder.subtract(a->index, builder.apply(arith::MulI, {quotient, b->index})), 0,
                   std::min(a->max, b->max - 1)};
}

} // namespace toy
