// `x[i + k]` is slow if nothing shows that `k` is whole: each turn adds floats, converts the sum,
// and converts it back to look for a fraction. But a test before the loop can show it.
#include "ch5/passes/AssumeWhole.h"

#include "ch5/passes/Accesses.h"

namespace toy {
namespace {

class Assumer : Assumptions {
public:
  explicit Assumer(Assumptions assumptions) : Assumptions(assumptions) {}

  bool removeTest(Operation &test);

private:
  bool track(Value number);
  void assumeModest(Value number);
  void assumeModestThroughout(Value number, Value index);

  DenseSet<Value> tried;
};

/// The operand of a conversion, seen through the cast between `index` and i64. Null for any other.
Value getConverted(Value value, const OpDefinition &last, const OpDefinition &first) {
  Operation *outer = value ? getDefiningOp(value, last) : nullptr;
  Operation *inner = outer ? getDefiningOp(outer->getOperand(), first) : nullptr;
  return inner ? inner->getOperand() : Value();
}

/// Where a check has `isOutOfRange || float(index) != number`, only the first half need stay.
bool Assumer::removeTest(Operation &test) {
  Value number = test.getOperand(BinaryOp::Rhs);
  Value index = getConverted(test.getOperand(BinaryOp::Lhs), arith::SIToFP, arith::IndexCast);
  auto isSecondHalf = [](OpOperand &use) {
    return use.getOwner()->is(arith::OrI) && use.getOperandNumber() == BinaryOp::Rhs;
  };
  if (getConverted(index, arith::IndexCast, arith::FPToSI) != number ||
      !isDefinedInside(index, loop) || !test.getResult().allUses(isSecondHalf) || !track(number))
    return false;
  b.replaceAllUsesWith(index, wholeNumbers.get(number).index);
  for (OpOperand *use : test.getResult().getUses())
    b.replaceAllUsesWith(use->getOwner()->getResult(), use->getOwner()->getOperand(BinaryOp::Lhs));
  return true;
}

/// Gives a number an integer twin, if it can.
bool Assumer::track(Value number) {
  if (wholeNumbers.lookup(number))
    return true;
  if (getFloatConstant(number) || number.getType() != b.f64 || !tried.insert(number).second)
    return false;
  Operation *op = number.getDefiningOp();
  if (!isDefinedInside(number, loop)) {
    assumeModest(number);
  } else if (Value index = getConverted(number, arith::SIToFP, arith::IndexCast)) {
    assumeModestThroughout(number, index);
  } else if (op && WholeNumbers::canPropagate(*op)) {
    if (!track(op->getOperand(BinaryOp::Lhs)) || !track(op->getOperand(BinaryOp::Rhs)))
      return false;
    b.setInsertionPointAfter(*op);
    wholeNumbers.propagate(number);
  } else {
    trackCounter(number, *this, [&](Value start) { return track(start); });
  }
  return wholeNumbers.lookup(number).has_value();
}

void Assumer::assumeModest(Value number) {
  b.setInsertionPoint(loop);
  Value index = b.floatToIndex(b.clamp(number, -Modest, Modest));
  risks.push_back(b.compare(Predicate::UNE, b.indexToFloat(index), number));
  wholeNumbers.track(number, {index, -Modest, Modest});
}

/// An index that moves in equal steps is modest throughout if it is at both ends.
void Assumer::assumeModestThroughout(Value number, Value index) {
  if (!loop.is(scf::For))
    return;
  LinearIndex linear;
  linear.add(index, 1, loop);
  if (!linear.isKnown)
    return;
  b.setInsertionPoint(loop);
  for (unsigned end : {scf::ForOp::Lower, scf::ForOp::Upper}) {
    Value value = linear.build(b, loop.getBody().getArgument(0), loop.getOperand(end));
    risks.push_back(
        b.compare(Predicate::UGE, b.add(value, int64_t(Modest)), b.index(2 * int64_t(Modest))));
  }
  wholeNumbers.track(number, {index, -Modest, Modest});
}

} // namespace

bool assumeWholeNumbers(Operation &loop, LoopBuilder &builder, Values &risks) {
  SmallVector<Operation *> tests;
  loop.walk([&](Operation &op) {
    if (op.is(arith::CmpF) && getPredicate(op) == Predicate::UNE)
      tests.push_back(&op);
  });
  WholeNumbers wholeNumbers(builder);
  Assumer assumer({builder, loop, risks, wholeNumbers});
  return llvm::count_if(tests, [&](Operation *test) { return assumer.removeTest(*test); }) > 0;
}

} // namespace toy
