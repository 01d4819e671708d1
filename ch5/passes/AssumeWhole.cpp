// `x[i + k]` is slow if nothing shows that `k` is whole: each turn adds floats, converts the sum,
// and converts it back to look for a fraction. But a test before the loop can show it.
#include "ch5/lower/WholeNumbers.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

#include "llvm/ADT/SetVector.h"

namespace toy {
namespace {

/// The product of two such numbers is still exact.
constexpr double Modest = 0x1p26;

class Assumer {
public:
  Assumer(LoopBuilder &b, Operation &loop, Values &risks)
      : b(b), loop(loop), risks(risks), wholeNumbers(b) {}

  bool removeTest(Operation &test);

private:
  bool track(Value number);
  void assumeModest(Value number);
  void assumeModestThroughout(Value number, Value index);
  bool isCounter(Value carried);

  LoopBuilder &b;
  Operation &loop;
  Values &risks;
  WholeNumbers wholeNumbers;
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
  if (getFloatConstant(number) || number.getType() != b.f64 || !tried.insert(number).second)
    return wholeNumbers.lookup(number).has_value();
  Operation *op = number.getDefiningOp();
  if (!isDefinedInside(number, loop)) {
    assumeModest(number);
  } else if (Value index = getConverted(number, arith::SIToFP, arith::IndexCast)) {
    assumeModestThroughout(number, index);
  } else if (op && (op->is(ops::Add) || op->is(ops::Sub) || op->is(ops::Mul))) {
    if (!track(op->getOperand(BinaryOp::Lhs)) || !track(op->getOperand(BinaryOp::Rhs)))
      return false;
    b.setInsertionPointAfter(*op);
    wholeNumbers.propagate(number);
  } else if (isCounter(number)) {
    if (op)
      b.setInsertionPointAfter(*op);
    else
      b.setInsertionPointToStart(*number.getParentBlock());
    Value twin = b.floatToIndex(b.clamp(number, -MaxLoopBound, MaxLoopBound));
    wholeNumbers.track(number, {twin, -MaxLoopBound, MaxLoopBound});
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

/// What an argument of a loop's region may be given. The carried values stand last in each list.
Values getIncoming(Value argument) {
  Block &block = *argument.getParentBlock();
  Operation &loop = *block.getParentOp();
  auto getFrom = [&](Operation &giver) {
    return giver.getOperands().end()[ptrdiff_t(argument.getIndex()) - block.getNumArguments()];
  };
  if (&block != &loop.getBody(0))
    return {getFrom(loop.getBody(0).getTerminator())};
  return {getFrom(loop), getFrom(loop.getRegions().back().getBlock().getTerminator())};
}

/// A number stays whole if all that the turns and branches do to it is to add whole numbers.
bool Assumer::isCounter(Value carried) {
  llvm::SetVector<Value> sources;
  sources.insert(carried);
  for (size_t i = 0; i < sources.size(); ++i) {
    Value source = sources[i];
    Operation *op = source.getDefiningOp();
    if (!isDefinedInside(source, loop))
      continue;
    if (!op) {
      sources.insert_range(getIncoming(source));
    } else if (op->is(scf::If)) {
      for (Region &side : op->getRegions())
        sources.insert(side.getBlock().getTerminator().getOperand(source.getIndex()));
    } else if ((op->is(ops::Add) || op->is(ops::Sub)) &&
               !isDefinedInside(op->getOperand(BinaryOp::Rhs), loop)) {
      sources.insert_range(op->getOperands());
    } else {
      return false;
    }
  }
  return llvm::all_of(sources,
                      [&](Value source) { return isDefinedInside(source, loop) || track(source); });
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
