// `x[i + k]` is slow if nothing shows that `k` is whole: each turn adds floats, converts the sum,
// and converts it back to look for a fraction. But a test before the loop can show it.
#include "ch5/lower/WholeNumbers.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace toy {
namespace {

/// The product of two such numbers is still exact.
constexpr double Modest = 0x1p26;

/// One loop, the numbers in it that are taken to be whole, and the risks that this has cost.
class Assumer {
public:
  Assumer(LoopBuilder &b, Operation &loop, Values &risks) : b(b), loop(loop), risks(risks) {}

  bool removeTest(Operation &test);

private:
  bool track(Value number);
  void assumeModest(Value number);
  void assumeModestThroughout(Value number, Value index);

  void trackCounter(Value number);
  Values findSources(Value number);
  bool keepsExact(Value source);
  void convertInEachTurn(Value number);
  void countInIntegers(ArrayRef<Value> counter);
  void makeInteger(Value joined);
  Value getTwinOfCount(Value count);
  void setInsertionPointAfter(Value value);

  LoopBuilder &b;
  Operation &loop;
  Values &risks;
  WholeNumbers wholeNumbers{b};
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
    trackCounter(number);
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

/// A counter, such as the `j` of `j -= 1`, stays whole if it starts whole. If its steps are small,
/// the loop can carry it as an integer. Otherwise it might grow until it rounds, and stays an f64.
void Assumer::trackCounter(Value number) {
  Values sources = findSources(number);
  auto isWhole = [&](Value source) { return isDefinedInside(source, loop) || track(source); };
  if (sources.empty() || !llvm::all_of(sources, isWhole))
    return;
  if (llvm::all_of(sources, [&](Value source) { return keepsExact(source); }))
    countInIntegers(sources);
  else
    convertInEachTurn(number);
}

/// The operands from which an argument of a loop, or a result of an `if`, gets its value. The
/// carried values stand last in each list.
SmallVector<OpOperand *, 2> getIncoming(Value joined) {
  auto getFrom = [&](Operation &giver, size_t count) {
    return &giver.getOpOperands()[giver.getNumOperands() - count + joined.getIndex()];
  };
  if (Operation *branch = joined.getDefiningOp())
    return {getFrom(branch->getBody(0).getTerminator(), branch->getNumResults()),
            getFrom(branch->getBody(1).getTerminator(), branch->getNumResults())};
  Block &block = *joined.getParentBlock();
  Operation &loop = *block.getParentOp();
  if (&block != &loop.getBody(0))
    return {getFrom(loop.getBody(0).getTerminator(), block.getNumArguments())};
  return {getFrom(loop, block.getNumArguments()),
          getFrom(loop.getRegions().back().getBlock().getTerminator(), block.getNumArguments())};
}

bool isJoined(Value value) { return !value.getDefiningOp() || getDefiningOp(value, scf::If); }

/// A number stays whole if all that the turns and branches do to it is to add whole numbers. Gives
/// all the values that it comes from, or none if it is no such counter.
Values Assumer::findSources(Value number) {
  llvm::SetVector<Value> sources;
  sources.insert(number);
  for (size_t i = 0; i < sources.size(); ++i) {
    Value source = sources[i];
    Operation *op = source.getDefiningOp();
    if (!isDefinedInside(source, loop) || (!isJoined(source) && wholeNumbers.lookup(source)))
      continue;
    if (isJoined(source))
      for (OpOperand *incoming : getIncoming(source))
        sources.insert(incoming->get());
    else if ((op->is(ops::Add) || op->is(ops::Sub)) &&
             !isDefinedInside(op->getOperand(BinaryOp::Rhs), loop))
      sources.insert_range(op->getOperands());
    else
      return {};
    // The two regions of a `while` carry the same types.
    if (!op && loop.is(scf::While))
      sources.insert(loop.getBody(1).getArgument(source.getIndex()));
  }
  return Values(sources.getArrayRef());
}

/// From a modest start, in steps this small, no loop lives to count as far as an f64 would round.
bool Assumer::keepsExact(Value source) {
  std::optional<WholeNumber> whole = wholeNumbers.lookup(source);
  if (!isDefinedInside(source, loop))
    return whole && std::max(-whole->min, whole->max) <= Modest;
  if (whole) // Its twin was made in another way, and may be huge.
    return false;
  if (isJoined(source))
    return true;
  std::optional<double> step = getFloatConstant(source.getDefiningOp()->getOperand(BinaryOp::Rhs));
  return step && *step != 0 && std::abs(*step) * MaxTurns <= ExactLimit;
}

void Assumer::setInsertionPointAfter(Value value) {
  if (Operation *op = value.getDefiningOp())
    b.setInsertionPointAfter(*op);
  else
    b.setInsertionPointToStart(*value.getParentBlock());
}

void Assumer::convertInEachTurn(Value number) {
  setInsertionPointAfter(number);
  Value twin = b.floatToIndex(b.clamp(number, -MaxLoopBound, MaxLoopBound));
  wholeNumbers.track(number, {twin, -MaxLoopBound, MaxLoopBound});
}

/// Has the loop and its branches hand on the twin, in place of the f64.
void Assumer::countInIntegers(ArrayRef<Value> counter) {
  Values joins = llvm::filter_to_vector(
      counter, [&](Value source) { return isDefinedInside(source, loop) && isJoined(source); });
  for (Value joined : joins)
    makeInteger(joined);
  for (Value joined : joins)
    for (OpOperand *incoming : getIncoming(joined))
      b.setOperand(*incoming, getTwinOfCount(incoming->get()));
}

/// Its users get an f64 that is made from it.
void Assumer::makeInteger(Value joined) {
  SmallVector<OpOperand *> uses = joined.getUses();
  b.setType(joined, b.indexType);
  if (!joined.getDefiningOp()) {
    size_t fromEnd = joined.getParentBlock()->getNumArguments() - joined.getIndex();
    b.setType(loop.getResult(loop.getNumResults() - fromEnd), b.indexType);
  }
  setInsertionPointAfter(joined);
  WholeNumber whole{joined, -ExactLimit, ExactLimit};
  wholeNumbers.track(joined, whole);
  Value number = wholeNumbers.materialize(whole);
  for (OpOperand *use : uses)
    b.setOperand(*use, number);
}

Value Assumer::getTwinOfCount(Value count) {
  if (!wholeNumbers.lookup(count)) {
    getTwinOfCount(count.getDefiningOp()->getOperand(BinaryOp::Lhs));
    setInsertionPointAfter(count);
    wholeNumbers.propagate(count);
  }
  // No integer is -0, which only its reciprocal gives away.
  if (!isDefinedInside(count, loop) && 1 / getFloatConstant(count).value_or(-0.0) == -INFINITY) {
    b.setInsertionPoint(loop);
    risks.push_back(
        b.compare(Predicate::OEQ, b.apply(ops::Div, {b.number(1), count}), b.number(-INFINITY)));
  }
  return wholeNumbers.get(count).index;
}

} // namespace

bool assumeWholeNumbers(Operation &loop, LoopBuilder &builder, Values &risks) {
  SmallVector<Operation *> tests;
  loop.walk([&](Operation &op) {
    if (op.is(arith::CmpF) && getPredicate(op) == Predicate::UNE)
      tests.push_back(&op);
  });
  Assumer assumer(builder, loop, risks);
  return llvm::count_if(tests, [&](Operation *test) { return assumer.removeTest(*test); }) > 0;
}

} // namespace toy
