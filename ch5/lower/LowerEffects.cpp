// Lowers checks, printing and files: all that ends in a call to the run-time library.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/lower/Lowering.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Format.h"

namespace toy {

Value wrapIfNegative(Lowering &l, WholeNumber whole, int64_t wrap) {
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

Value checkIndex(Lowering &l, Value number, int64_t size) {
  return checkBelow(l, number, size, size, calls::FailIndex, l.index(size));
}

static Values lowerCheckIndex(Lowering &l, Operation &op) {
  int64_t size = getCheckedAxisSize(TypeQuery(op));
  Value index = checkIndex(l, l.get(op.getOperand(CheckIndexOp::Index)), size);
  return {l.wholeNumbers.materialize({index, 0, double(size - 1)})};
}

static Values lowerCheckWindow(Lowering &l, Operation &op) {
  int64_t size = getCheckedAxisSize(TypeQuery(op));
  int64_t length = TypeQuery(op).getStaticInteger(CheckIndexOp::Length, "a window's length");
  return lowerCheck(l, l.get(op.getOperand(CheckIndexOp::Index)), size - length + 1, 0,
                    calls::FailWindow, {l.index(length), l.index(size)});
}

static Values lowerCheckSeed(Lowering &l, Operation &op) {
  return lowerCheck(l, l.get(op.getOperand()), runtime::SeedLimit, 0, calls::FailSeed, {});
}

static Value checkWhole(Lowering &l, Value bound, StringRef failure) {
  if (l.wholeNumbers.lookup(bound))
    return bound;
  // The fraction of an infinity is NaN, so this catches those too.
  Value fraction = l.apply(ops::Sub, {bound, l.apply(ops::Floor, bound)});
  l.failIf(l.compare(Predicate::UNE, fraction, l.number(0)), failure, bound);
  Value checked = l.apply(ops::Add, {bound, l.number(0)}); // A value of its own, and never -0.
  Value index = l.floatToIndex(l.clamp(bound, -MaxLoopBound, MaxLoopBound));
  l.wholeNumbers.track(checked, {index, -MaxLoopBound, MaxLoopBound});
  return checked;
}

static Values lowerCheckBound(Lowering &l, Operation &op) {
  return {checkWhole(l, l.get(op.getOperand()), calls::FailBound)};
}

static Values lowerCheckStep(Lowering &l, Operation &op) {
  Value step = checkWhole(l, l.get(op.getOperand()), calls::FailStep);
  if (WholeNumber whole = l.wholeNumbers.get(step); whole.min <= 0 && whole.max >= 0)
    l.failIf(l.compare(Predicate::OEQ, step, l.number(0)), calls::FailStep, l.get(op.getOperand()));
  return {step};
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

/// A file always holds a tensor, and a conversion takes one. There a scalar is one of rank 0.
static Value getAsTensor(Lowering &l, Value original) {
  Value value = l.get(original);
  if (!isFloat(value.getType()))
    return value;
  return l.createValue(nest::Insert, {l.createValue(nest::Empty, {}, original.getType()), value},
                       original.getType());
}

static Values lowerPrintf(Lowering &l, Operation &op) {
  std::vector<std::string> pieces = runtime::splitFormat(op.get(attr::Format));
  for (auto [i, piece] : llvm::enumerate(pieces)) {
    if (i % 2 == 1)
      l.callRuntime(calls::PrintConverted, getAsTensor(l, op.getOperand(i / 2)), piece);
    else if (!piece.empty())
      l.callRuntime(calls::PrintText, {}, piece);
  }
  l.callRuntime(calls::EndPrintf, {});
  return {};
}

static Values lowerLoad(Lowering &l, Operation &op) {
  Value tensor = l.createValue(nest::Load, {}, op.getResult().getType(), op.getAttrs());
  return {getShape(tensor).empty() ? l.read(tensor, {}) : tensor};
}

static Values lowerSave(Lowering &l, Operation &op) {
  l.callRuntime(calls::Save, getAsTensor(l, op.getOperand()), op.get(attr::Path));
  return {};
}

void addEffectLowerings(LoweringRules &rules) {
  rules[&ops::CheckIndex] = lowerCheckIndex;
  rules[&ops::CheckWindow] = lowerCheckWindow;
  rules[&ops::CheckSeed] = lowerCheckSeed;
  rules[&ops::CheckBound] = lowerCheckBound;
  rules[&ops::CheckStep] = lowerCheckStep;
  rules[&ops::Print] = lowerPrint;
  rules[&ops::Printf] = lowerPrintf;
  rules[&ops::Load] = lowerLoad;
  rules[&ops::Save] = lowerSave;
}

} // namespace toy
