// Lowers each element-wise operation to a generate that reads its operands and combines them.
#include "ch2/dialect/Ops.h"
#include "ch4/grad/Grad.h"
#include "ch5/lower/Lowering.h"

namespace toy {

using ScalarRule = std::function<Value(Lowering &, ArrayRef<Value>)>;

/// With one operand, compares it to 0.
static ScalarRule comparison(Predicate predicate) {
  return [predicate](Lowering &l, ArrayRef<Value> x) {
    Value truth = l.compare(predicate, x[0], x.size() > 1 ? x[1] : l.number(0, x[0].getType()));
    return l.createValue(arith::UIToFP, truth, x[0].getType());
  };
}

/// arith.remf has the sign of its left side, and `%` that of its right.
static Value buildMod(Lowering &l, ArrayRef<Value> x) {
  Type type = x[0].getType();
  auto isNegative = [&](Value value) {
    return l.compare(Predicate::OLT, value, l.number(0, type));
  };
  Value rest = l.apply(arith::RemF, x);
  Value hasOtherSign = l.apply(arith::XOrI, {isNegative(rest), isNegative(x[1])});
  Value moved = l.apply(arith::Select, {hasOtherSign, l.apply(ops::Add, {rest, x[1]}), rest});
  Value zero = l.apply(arith::Select, {isNegative(x[1]), l.number(-0.0, type), l.number(0, type)});
  Value remainder =
      l.apply(arith::Select, {l.compare(Predicate::OEQ, rest, l.number(0, type)), zero, moved});
  l.wholeNumbers.propagateRemainder(remainder, x[0], x[1]);
  return remainder;
}

static Value buildWhere(Lowering &l, ArrayRef<Value> x) {
  return l.apply(arith::Select,
                 {l.toCondition(x[WhereOp::Condition]), x[WhereOp::IfTrue], x[WhereOp::IfFalse]});
}

/// A product or a quotient that is 0 wherever one of its first `guards` operands is.
static ScalarRule guarded(const OpDefinition &arithmetic, size_t guards) {
  return [&arithmetic, guards](Lowering &l, ArrayRef<Value> x) {
    Value zero = l.number(0, x[0].getType());
    Value isZero;
    for (Value guard : x.take_front(guards))
      isZero = l.either(isZero, l.compare(Predicate::OEQ, guard, zero));
    return l.apply(arith::Select, {isZero, zero, l.apply(arithmetic, x)});
  };
}

static Value buildTruth(Lowering &l, ArrayRef<Value> x) {
  return l.createValue(arith::UIToFP, l.toCondition(x[0]), l.f64);
}

/// Checks what only the run can know. If the result has a `?`, gives its extents.
static Values checkSizes(Lowering &l, Operation &op) {
  Type type = op.getResult().getType();
  Values extents;
  if (op.is(ops::Not) || op.is(ops::Truth))
    l.checkCondition(l.get(op.getOperand()));
  else if (isDynamic(type))
    extents = l.broadcastExtents(op, llvm::to_vector(llvm::seq(op.getNumOperands())));
  if (llvm::none_of(op.getOperands(),
                    [&](Value operand) { return getShape(operand) == getShapeOf(type); }))
    l.checkCount(op, extents);
  return extents;
}

static Values lowerElementwise(Lowering &l, Operation &op, const ScalarRule &combine) {
  Type type = op.getResult().getType();
  auto convert = [&](unsigned i, Value element) {
    return op.is(ops::Where) && i == WhereOp::Condition ? element
                                                        : l.convert(element, getElementType(type));
  };
  // A scalar is converted once, and not at each point.
  Values operands = l.getAll(op.getOperands());
  for (auto [i, operand] : llvm::enumerate(operands))
    operand = isFloat(operand.getType()) ? convert(i, operand) : operand;

  Values extents = checkSizes(l, op);
  Value result = l.generate(type, extents, [&](ArrayRef<Value> indices) {
    Values elements;
    for (auto [i, operand] : llvm::enumerate(operands))
      elements.push_back(convert(i, l.readBroadcast(operand, indices)));
    return combine(l, elements);
  });
  l.wholeNumbers.propagate(result);
  return {result};
}

/// Nothing else sees the f64s, and there may be no room for them.
Type getTypeToMake(Operation &op) {
  Value result = op.getResult();
  bool isNarrowed = result.hasUses() &&
                    result.allUses([](OpOperand &use) { return use.getOwner()->is(ops::F32); });
  return isNarrowed ? result.getUses().front()->getOwner()->getResult().getType()
                    : result.getType();
}

static Values lowerConversion(Lowering &l, Operation &op) {
  return {l.convertAll(l.get(op.getOperand()), op.getResult().getType())};
}

void addElementwiseLowerings(LoweringRules &rules) {
  for (const OpDefinition *conversion : {&ops::Cast, &ops::F32, &ops::F64, &ops::CastLike})
    rules[conversion] = lowerConversion;

  OpTable<ScalarRule> scalarRules = {
      {&ops::Not, comparison(Predicate::OEQ)},
      {&ops::Truth, buildTruth},
      {&ops::Mod, buildMod},
      {&ops::Where, buildWhere},
      {&ops::Chain, guarded(ops::Mul, 1)},
      {&ops::ChainBoth, guarded(ops::Mul, 2)},
      {&ops::ChainOver, guarded(ops::Div, 1)},
  };
  for (auto [i, definition] : llvm::enumerate(FloatComparisons))
    scalarRules[definition] = comparison(Predicate(i));

  // Most stay as they are, and only come to work on one element.
  for (const OpDefinition *definition : ops::getAll())
    if (!definition->element.loopName.empty())
      scalarRules[definition] = [definition](Lowering &l, ArrayRef<Value> x) {
        return l.apply(*definition, x);
      };
  for (const auto &[definition, combine] : scalarRules)
    rules[definition] = [combine](Lowering &l, Operation &op) {
      return lowerElementwise(l, op, combine);
    };
}

} // namespace toy
