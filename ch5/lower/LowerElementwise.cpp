// Lowers each element-wise operation to a generate that reads its operands and combines them.
#include "ch2/dialect/Ops.h"
#include "ch5/lower/Lowering.h"

namespace toy {

using ScalarRule = std::function<Value(Lowering &, ArrayRef<Value>)>;

/// With one operand, compares it to 0.
static ScalarRule comparison(Predicate predicate) {
  return [predicate](Lowering &l, ArrayRef<Value> x) {
    Value truth = l.compare(predicate, x[0], x.size() > 1 ? x[1] : l.number(0));
    return l.createValue(arith::UIToFP, truth, l.f64);
  };
}

/// arith.remf has the sign of its left side, and `%` that of its right.
static Value buildMod(Lowering &l, ArrayRef<Value> x) {
  auto isNegative = [&](Value value) { return l.compare(Predicate::OLT, value, l.number(0)); };
  Value rest = l.apply(arith::RemF, x);
  Value hasOtherSign = l.apply(arith::XOrI, {isNegative(rest), isNegative(x[1])});
  Value moved = l.apply(arith::Select, {hasOtherSign, l.apply(ops::Add, {rest, x[1]}), rest});
  Value zero = l.apply(arith::Select, {isNegative(x[1]), l.number(-0.0), l.number(0)});
  Value remainder =
      l.apply(arith::Select, {l.compare(Predicate::OEQ, rest, l.number(0)), zero, moved});
  l.wholeNumbers.propagateRemainder(remainder, x[0], x[1]);
  return remainder;
}

static Value buildWhere(Lowering &l, ArrayRef<Value> x) {
  return l.apply(arith::Select,
                 {l.toCondition(x[WhereOp::Condition]), x[WhereOp::IfTrue], x[WhereOp::IfFalse]});
}

static Value buildTruth(Lowering &l, ArrayRef<Value> x) {
  return l.createValue(arith::UIToFP, l.toCondition(x[0]), l.f64);
}

static Values lowerElementwise(Lowering &l, Operation &op, const ScalarRule &combine) {
  Value result = l.generate(getShape(op.getResult()), [&](ArrayRef<Value> indices) {
    Values elements;
    for (Value operand : l.getAll(op.getOperands()))
      elements.push_back(l.readBroadcast(operand, indices));
    return combine(l, elements);
  });
  l.wholeNumbers.propagate(result);
  return {result};
}

void addElementwiseLowerings(LoweringRules &rules) {
  OpTable<ScalarRule> builtFromOthers = {
      {&ops::Not, comparison(Predicate::OEQ)},
      {&ops::Truth, buildTruth},
      {&ops::Mod, buildMod},
      {&ops::Where, buildWhere},
  };
  for (auto [i, definition] : llvm::enumerate(FloatComparisons))
    builtFromOthers[definition] = comparison(Predicate(i));

  for (const OpDefinition *definition : ops::getAll()) {
    // Most stay as they are, and only come to work on one element.
    ScalarRule combine = [definition](Lowering &l, ArrayRef<Value> x) {
      return l.apply(*definition, x);
    };
    if (definition->element.loopName.empty())
      combine = builtFromOthers.lookup(definition);
    if (combine)
      rules[definition] = [combine](Lowering &l, Operation &op) {
        return lowerElementwise(l, op, combine);
      };
  }
}

} // namespace toy
