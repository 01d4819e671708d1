// Lowers checks, printing and files: all that ends in a call to the run-time library.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/lower/Lowering.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Print.h"

namespace toy {

WholeNumber wrapIfNegative(Lowering &l, WholeNumber whole, WholeNumber size) {
  if (whole.min >= 0)
    return whole;
  Value wrapped = l.add(whole.index, size.index);
  if (whole.max < 0)
    return {wrapped, whole.min + size.min, whole.max + size.max};
  return {l.apply(arith::Select,
                  {l.compare(Predicate::SLT, whole.index, l.index(0)), wrapped, whole.index}),
          std::min(whole.min + size.min, 0.0), std::max(whole.max, size.max - 1)};
}

/// Stops the program through `failure` unless `number` is whole and below `limit`. If it `wraps`, a
/// negative one counts from there. Gives that index.
static Value checkBelow(Lowering &l, Value number, WholeNumber limit, bool wraps, StringRef failure,
                        ArrayRef<Value> details) {
  std::optional<WholeNumber> whole = l.wholeNumbers.lookup(number);
  if (whole && whole->min >= (wraps ? -limit.min : 0) && whole->max < limit.min)
    return wrapIfNegative(l, *whole, limit).index;

  Value plain = whole ? whole->index : l.floatToIndex(number);
  Value isFraction = whole ? Value() : l.compare(Predicate::UNE, l.indexToFloat(plain), number);
  // Seen as unsigned, a negative index is too large, so one comparison covers both ends.
  auto isBad = [&](Value index) {
    return l.either(l.compare(Predicate::UGE, index, limit.index), isFraction);
  };
  if (!wraps || (whole && whole->min >= 0)) {
    l.failIf(isBad(plain), failure, concatenate(number, details));
    return plain;
  }

  // A negative index is rare, so it shares a branch with the error, and the others pay nothing.
  Operation &branch = l.create(scf::If, isBad(plain), l.indexType,
                               {{attr::Unlikely, UnitAttr::get(l.getContext())}});
  l.buildRegion(branch.getRegion(0), {}, scf::Yield, [&](ArrayRef<Value>) {
    Value wrapped = l.add(plain, limit.index);
    l.failIf(isBad(wrapped), failure, concatenate(number, details));
    return Values{wrapped};
  });
  l.buildRegion(branch.getRegion(1), {}, scf::Yield,
                [&](ArrayRef<Value>) { return Values{plain}; });
  return branch.getResult();
}

/// Whatever is checked becomes an f64 first.
static Value getNumber(Lowering &l, Operation &op, unsigned operand = 0) {
  return l.convert(l.get(op.getOperand(operand)), ElementType::F64);
}

/// After a check that must fail, the range is empty. Any will do there.
static Values materializeBelow(Lowering &l, Value index, WholeNumber limit) {
  return {l.wholeNumbers.materialize({index, 0, std::max(limit.max - 1, 0.0)})};
}

Value checkIndex(Lowering &l, Value number, Value size) {
  return checkBelow(l, l.convert(number, ElementType::F64), WholeNumbers::getSize(size),
                    /*wraps=*/true, calls::FailIndex, size);
}

static Values lowerCheckIndex(Lowering &l, Operation &op) {
  Value size = l.getExtentsOf(op)[getCheckedAxis(TypeQuery(op))];
  return materializeBelow(l, checkIndex(l, l.get(op.getOperand(CheckIndexOp::Index)), size),
                          WholeNumbers::getSize(size));
}

static Values lowerCheckWindow(Lowering &l, Operation &op) {
  TypeQuery query(op);
  unsigned axis = getCheckedAxis(query);
  WholeNumber size = WholeNumbers::getSize(l.getExtentsOf(op)[axis]);
  WholeNumber length = l.getWhole(op.getOperand(CheckIndexOp::Length));
  if (length.max > size.min) {
    Values sizes(query.getInteger(CheckIndexOp::Length) == Dynamic ? 1 : 0, length.index);
    sizes.append(query.getShape()[axis] == Dynamic ? 1 : 0, size.index);
    l.failWithSizesIf(l.compare(Predicate::SLT, size.index, length.index), explainLongWindow(query),
                      concatenate(sizes, l.getDynamicOf(op)));
  }

  // A window with a negative length is empty, but both of its ends must still lie on the axis.
  Value start = getNumber(l, op, CheckIndexOp::Index);
  Value taken = length.min < 0 ? l.max(length.index, l.index(0)) : length.index;
  WholeNumber limit{l.add(l.subtract(size.index, taken), 1),
                    size.min - std::max(length.max, 0.0) + 1,
                    size.max - std::max(length.min, 0.0) + 1};
  Value index =
      checkBelow(l, start, limit, /*wraps=*/false, calls::FailWindow, {length.index, size.index});
  if (length.min < 0)
    l.failIf(l.compare(Predicate::SLT, l.add(index, length.index), l.index(0)), calls::FailWindow,
             {start, length.index, size.index});
  return materializeBelow(l, index, limit);
}

static Values lowerCheckSeed(Lowering &l, Operation &op) {
  WholeNumber limit = WholeNumbers::getSize(l.index(runtime::SeedLimit));
  return materializeBelow(
      l, checkBelow(l, getNumber(l, op), limit, /*wraps=*/false, calls::FailSeed, {}), limit);
}

static Values lowerCheckSize(Lowering &l, Operation &op) {
  Value size = getNumber(l, op);
  std::optional<WholeNumber> whole = l.wholeNumbers.lookup(size);
  if (whole && std::max(-whole->min, whole->max) < ExactLimit)
    return {size};
  Value index = l.floatToIndex(size);
  Value isBad = l.either(l.compare(Predicate::UNE, l.indexToFloat(index), size),
                         l.compare(Predicate::OGT, l.apply(ops::Abs, size), l.number(ExactLimit)));
  l.failIf(isBad, calls::FailInteger, size, op.get(attr::Role));
  return {
      l.wholeNumbers.materialize({index, whole && whole->min >= 0 ? 0 : -ExactLimit, ExactLimit})};
}

static Value checkWhole(Lowering &l, Value bound, StringRef failure) {
  // Past the limit, the number may have been rounded and its integer twin not.
  std::optional<WholeNumber> whole = l.wholeNumbers.lookup(bound);
  if (whole && std::max(-whole->min, whole->max) <= ExactLimit)
    return bound;
  // The fraction of an infinity is NaN, so this catches those too.
  Value fraction = l.apply(ops::Sub, {bound, l.apply(ops::Floor, bound)});
  l.failIf(l.compare(Predicate::UNE, fraction, l.number(0)), failure, bound);
  Value checked = l.apply(ops::Add, {bound, l.number(0)}); // A value of its own, and never -0.
  Value index = l.floatToIndex(l.clamp(bound, -MaxLoopBound, MaxLoopBound));
  l.wholeNumbers.track(checked,
                       {index, whole && whole->min >= 0 ? 0 : -MaxLoopBound, MaxLoopBound});
  return checked;
}

static Values lowerCheckBound(Lowering &l, Operation &op) {
  return {checkWhole(l, getNumber(l, op), calls::FailBound)};
}

static Values lowerCheckStep(Lowering &l, Operation &op) {
  Value step = checkWhole(l, getNumber(l, op), calls::FailStep);
  if (WholeNumber whole = l.wholeNumbers.get(step); whole.min <= 0 && whole.max >= 0)
    l.failIf(l.compare(Predicate::OEQ, step, l.number(0)), calls::FailStep, getNumber(l, op));
  return {step};
}

/// An f32 is printed as the f64 that equals it.
static Value getToPrint(Lowering &l, Value original) {
  return l.convertAll(l.get(original), TensorType::get(l.getContext(), getShape(original)));
}

static Values lowerPrint(Lowering &l, Operation &op) {
  for (unsigned i = 0; i <= op.getNumOperands(); ++i) {
    if (StringRef text = getPrintText(op, i); !text.empty())
      l.callRuntime(calls::PrintText, {}, text);
    if (i == op.getNumOperands())
      break;
    Value value = getToPrint(l, op.getOperand(i));
    l.callRuntime(isFloat(value.getType()) ? calls::PrintScalar : calls::PrintTensor, value);
  }
  l.callRuntime(calls::EndPrint, {});
  return {};
}

/// A file always holds a tensor, and a conversion takes one. There a scalar is one of rank 0.
static Value makeTensorOf(Lowering &l, Value value) {
  if (!isFloat(value.getType()))
    return value;
  Type type = TensorType::get(l.getContext(), {}, getElementType(value.getType()));
  return l.createValue(nest::Insert, {l.createEmpty(type, {}), value}, type);
}

static Values lowerPrintf(Lowering &l, Operation &op) {
  std::vector<std::string> pieces = runtime::splitFormat(op.get(attr::Format));
  for (auto [i, piece] : llvm::enumerate(pieces)) {
    if (i % 2 == 1)
      l.callRuntime(calls::PrintConverted, makeTensorOf(l, getToPrint(l, op.getOperand(i / 2))),
                    piece);
    else if (!piece.empty())
      l.callRuntime(calls::PrintText, {}, piece);
  }
  l.callRuntime(calls::EndPrintf, {});
  return {};
}

static Value createFromFile(Lowering &l, Operation &op, StringRef reader, ArrayRef<Value> sizes) {
  return l.createValue(
      nest::Load, sizes, getTypeToMake(op),
      {{attr::Path, op.getAttr(attr::Path)}, {attr::Callee, l.getStringAttr(reader)}});
}

/// The file is asked for each `?`, and compared with all the sizes each time.
static Values lowerLoad(Lowering &l, Operation &op) {
  Values wanted;
  for (Value operand : op.getOperands()) {
    WholeNumber size = l.getWhole(operand);
    if (size.min < -1)
      l.failWithSizesIf(l.compare(Predicate::SLT, size.index, l.index(-1)),
                        explainBadDimension(Dynamic), size.index);
    wanted.push_back(size.index);
  }
  Values sizes;
  for (auto [axis, size] : llvm::enumerate(getShape(op.getResult())))
    if (size == Dynamic)
      sizes.push_back(l.callRuntime(calls::MeasureNpy, concatenate(l.index(int64_t(axis)), wanted),
                                    op.get(attr::Path), l.indexType)
                          .getResult());
  Value tensor = createFromFile(l, op, calls::Load, sizes);
  return {wanted.empty() ? l.read(tensor, {}) : tensor};
}

static Values lowerRead(Lowering &l, Operation &op) {
  return {createFromFile(
      l, op, calls::Read,
      l.callRuntime(calls::CountBytes, {}, op.get(attr::Path), l.indexType).getResult())};
}

static Values lowerSave(Lowering &l, Operation &op) {
  l.callRuntime(calls::Save, makeTensorOf(l, l.get(op.getOperand())), op.get(attr::Path));
  return {};
}

void addEffectLowerings(LoweringRules &rules) {
  rules[&ops::CheckIndex] = lowerCheckIndex;
  rules[&ops::CheckWindow] = lowerCheckWindow;
  rules[&ops::CheckSeed] = lowerCheckSeed;
  rules[&ops::CheckBound] = lowerCheckBound;
  rules[&ops::CheckStep] = lowerCheckStep;
  rules[&ops::CheckSize] = lowerCheckSize;
  rules[&ops::Print] = lowerPrint;
  rules[&ops::Printf] = lowerPrintf;
  rules[&ops::Load] = lowerLoad;
  rules[&ops::Read] = lowerRead;
  rules[&ops::Save] = lowerSave;
}

} // namespace toy
