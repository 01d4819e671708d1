// A counter, such as the `j` of `j -= 1`, stays whole if it starts whole. If its steps are small,
// the loop can carry it as an integer. Otherwise it might grow until it rounds, and has to stay an
// f64.
#include "ch5/passes/AssumeWhole.h"

#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace toy {
namespace {

class Counter : Assumptions {
public:
  explicit Counter(Assumptions assumptions) : Assumptions(assumptions) {}

  Values findSources(Value number);
  bool keepsExact(Value source);
  void convertInEachTurn(Value number);
  void countInIntegers(ArrayRef<Value> counter);

private:
  void makeInteger(Value joined);
  Value getTwinOfCount(Value count);
  void setInsertionPointAfter(Value value);
};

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
Values Counter::findSources(Value number) {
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
bool Counter::keepsExact(Value source) {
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

void Counter::setInsertionPointAfter(Value value) {
  if (Operation *op = value.getDefiningOp())
    b.setInsertionPointAfter(*op);
  else
    b.setInsertionPointToStart(*value.getParentBlock());
}

void Counter::convertInEachTurn(Value number) {
  setInsertionPointAfter(number);
  Value twin = b.floatToIndex(b.clamp(number, -MaxLoopBound, MaxLoopBound));
  wholeNumbers.track(number, {twin, -MaxLoopBound, MaxLoopBound});
}

/// Has the loop and its branches hand on the twin, in place of the f64.
void Counter::countInIntegers(ArrayRef<Value> counter) {
  Values joins = llvm::filter_to_vector(
      counter, [&](Value source) { return isDefinedInside(source, loop) && isJoined(source); });
  for (Value joined : joins)
    makeInteger(joined);
  for (Value joined : joins)
    for (OpOperand *incoming : getIncoming(joined))
      b.setOperand(*incoming, getTwinOfCount(incoming->get()));
}

/// Its users get an f64 that is made from it.
void Counter::makeInteger(Value joined) {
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

Value Counter::getTwinOfCount(Value count) {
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

void trackCounter(Value number, Assumptions assumptions, function_ref<bool(Value)> assumeWhole) {
  Counter counter(assumptions);
  Values sources = counter.findSources(number);
  auto isWhole = [&](Value source) {
    return isDefinedInside(source, assumptions.loop) || assumeWhole(source);
  };
  if (sources.empty() || !llvm::all_of(sources, isWhole))
    return;
  if (llvm::all_of(sources, [&](Value source) { return counter.keepsExact(source); }))
    counter.countInIntegers(sources);
  else
    counter.convertInEachTurn(number);
}

} // namespace toy
