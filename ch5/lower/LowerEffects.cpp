// Lowers checks, printing and files: all that ends in a call to the run-time library.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/lower/Lowering.h"
#include "common/runtime/Checks.h"

namespace toy {

static Value wrapIfNegative(Lowering &l, WholeNumber whole, int64_t wrap) {
  if (whole.min >= 0 || whole.max < 0)
    return l.add(whole.index, whole.min >= 0 ? 0 : wrap);
  return l.apply(arith::Select, {l.compare(Predicate::SLT, whole.index, l.index(0)),
                                 l.add(whole.index, wrap), whole.index});
}

/// Stops the program through `failure` unless `number` is whole and, once `wrap` has been added to
/// a negative one, below `limit`. Gives that index.
static Value checkBelow(Lowering &l, Value number, int64_t limit, int64_t wrap, StringRef failure,
                        ArrayRef<Value> details) {
  std::optional<WholeNumber> whole = l.wholeNumbers.lookup(number);
  if (whole && whole->min >= double(-wrap) && whole->max < double(limit))
    return wrapIfNegative(l, *whole, wrap);

  Value plain = whole ? whole->index : l.floatToIndex(number);
  Value isFraction = whole ? Value() : l.compare(Predicate::UNE, l.indexToFloat(plain), number);
  // Seen as unsigned, a negative index is too large, so one comparison covers both ends.
  auto isBad = [&](Value index) {
    Value isOutside = l.compare(Predicate::UGE, index, l.index(limit));
    return isFraction ? l.apply(arith::OrI, {isOutside, isFraction}) : isOutside;
  };
  if (wrap == 0 || (whole && whole->min >= 0)) {
    l.failIf(isBad(plain), failure, concatenate(number, details));
    return plain;
  }
  // A negative index is rare, so it shares a branch with the error, and the others pay nothing.
  Operation &branch = l.create(scf::If, isBad(plain), l.indexType,
                               {{attr::Unlikely, UnitAttr::get(l.getContext())}});
  l.buildRegion(branch.getRegion(0), {}, scf::Yield, [&](ArrayRef<Value>) {
    Value wrapped = l.add(plain, wrap);
    l.failIf(isBad(wrapped), failure, concatenate(number, details));
    return Values{wrapped};
  });
  l.buildRegion(branch.getRegion(1), {}, scf::Yield,
                [&](ArrayRef<Value>) { return Values{plain}; });
  return branch.getResult();
}

static Values lowerCheck(Lowering &l, Value number, int64_t limit, int64_t wrap, StringRef failure,
                         ArrayRef<Value> details) {
  Value index = checkBelow(l, number, limit, wrap, failure, details);
  return {l.wholeNumbers.materialize({index, 0, double(limit - 1)})};
}

static int64_t getCheckedAxisSize(Operation &op) {
  return getShape(op.getOperand())[op.get(attr::Axis)];
}

static Values lowerCheckIndex(Lowering &l, Operation &op) {
  int64_t size = getCheckedAxisSize(op);
  return lowerCheck(l, l.get(op.getOperand(CheckIndexOp::Index)), size, size, calls::FailIndex,
                    l.index(size));
}

static Values lowerCheckWindow(Lowering &l, Operation &op) {
  int64_t size = getCheckedAxisSize(op);
  int64_t length = TypeQuery(op).getStaticInteger(CheckIndexOp::Length, "a window's length");
  return lowerCheck(l, l.get(op.getOperand(CheckIndexOp::Index)), size - length + 1, 0,
                    calls::FailWindow, {l.index(length), l.index(size)});
}

static Values lowerCheckSeed(Lowering &l, Operation &op) {
  return lowerCheck(l, l.get(op.getOperand()), runtime::SeedLimit, 0, calls::FailSeed, {});
}

static Values lowerCheckBound(Lowering &l, Operation &op) {
  Value bound = l.get(op.getOperand());
  if (l.wholeNumbers.lookup(bound))
    return {bound};
  // The fraction of an infinity is NaN, so this catches those too.
  Value fraction = l.apply(ops::Sub, {bound, l.apply(ops::Floor, bound)});
  l.failIf(l.compare(Predicate::UNE, fraction, l.number(0)), calls::FailBound, bound);
  Value checked = l.apply(ops::Add, {bound, l.number(0)}); // A value of its own, and never -0.
  Value index = l.floatToIndex(l.clamp(bound, -MaxLoopBound, MaxLoopBound));
  l.wholeNumbers.track(checked, {index, -MaxLoopBound, MaxLoopBound});
  return {checked};
}

static Values lowerPrint(Lowering &l, Operation &op) {
  for (unsigned i = 0; i <= op.getNumOperands(); ++i) {
    if (StringRef text = getPrintText(op, i); !text.empty())
      l.callRuntime(calls::PrintText, {}, text);
    if (i == op.getNumOperands())
      break;
    Value value = l.get(op.getOperand(i));
    l.callRuntime(isFloat(value.getType()) ? calls::PrintScalar : calls::PrintTensor, value);
  }
  l.callRuntime(calls::EndPrint, {});
  return {};
}

// A file always holds a tensor, so here, and only here, a scalar is one of rank 0.

static Values lowerLoad(Lowering &l, Operation &op) {
  Value tensor = l.createValue(nest::Load, {}, op.getResult().getType(), op.getAttrs());
  return {getShape(tensor).empty() ? l.read(tensor, {}) : tensor};
}

static Values lowerSave(Lowering &l, Operation &op) {
  Value value = l.get(op.getOperand());
  if (Type type = op.getOperand().getType(); isFloat(value.getType()))
    value = l.createValue(nest::Insert, {l.createValue(nest::Empty, {}, type), value}, type);
  l.callRuntime(calls::Save, value, op.get(attr::Path));
  return {};
}

void addEffectLowerings(LoweringRules &rules) {
  rules[&ops::CheckIndex] = lowerCheckIndex;
  rules[&ops::CheckWindow] = lowerCheckWindow;
  rules[&ops::CheckSeed] = lowerCheckSeed;
  rules[&ops::CheckBound] = lowerCheckBound;
  rules[&ops::Print] = lowerPrint;
  rules[&ops::Load] = lowerLoad;
  rules[&ops::Save] = lowerSave;
}

} // namespace toy
