// Lowers control flow, which keeps its form, and structs, which leave no trace.
#include "ch2/dialect/Ops.h"
#include "ch3/StructOps.h"
#include "ch4/passes/Exits.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/lower/Lowering.h"

#include <cmath>

namespace toy {

static Values lowerIf(Lowering &l, Operation &op) {
  Operation &branch = l.create(scf::If, l.toCondition(l.get(op.getOperand())),
                               l.lowerTypes(getTypes(op.getResults())));
  for (unsigned side : {0, 1})
    l.buildRegion(branch.getRegion(side), {}, scf::Yield,
                  [&](ArrayRef<Value>) { return l.lowerBlock(op.getBody(side), {}); });
  return branch.getResults();
}

/// Like buildFor, but it also ends once the last value that it carries is not 0.
static Values buildStoppingFor(Lowering &l, Value lower, Value upper, ArrayRef<Value> initial,
                               LoopBuilder::RegionBuilder buildTurn) {
  Values operands = concatenate(lower, initial);
  Operation &loop = l.create(scf::While, operands, getTypes(operands));
  l.buildRegion(
      loop.getRegion(0), getTypes(operands), scf::Condition, [&](ArrayRef<Value> carried) {
        Value goesOn =
            l.apply(arith::AndI, {l.compare(Predicate::SLT, carried.front(), upper),
                                  l.compare(Predicate::OEQ, carried.back(), l.number(0))});
        return concatenate(goesOn, carried);
      });
  l.buildRegion(loop.getRegion(1), getTypes(operands), scf::Yield, [&](ArrayRef<Value> carried) {
    Values next = buildTurn(carried);
    return concatenate(l.add(carried.front(), 1), next);
  });
  return Values(ArrayRef(loop.getResults()).drop_front());
}

/// No run lives to reach a clamped upper bound. But if the lower one may have been clamped too, the
/// count of turns and the variable must come from the f64s.
static Values lowerFor(Lowering &l, Operation &op) {
  Value first = l.get(op.getOperand(ForOp::Lower));
  Value last = l.get(op.getOperand(ForOp::Upper));
  WholeNumber lower = l.wholeNumbers.get(first);
  WholeNumber upper = l.wholeNumbers.get(last);
  bool isExact = std::max(-lower.min, lower.max) <= ExactLimit;
  if (!isExact) {
    Value turns = l.clamp(l.apply(ops::Sub, {last, first}), 0, MaxLoopBound);
    upper.index = l.add(lower.index, l.floatToIndex(turns));
  }
  auto buildTurn = [&](ArrayRef<Value> arguments) {
    Value index = arguments.consume_front();
    Value variable = l.indexToFloat(isExact ? index : l.subtract(index, lower.index));
    if (!isExact)
      variable = l.apply(ops::Add, {first, variable});
    double most = std::min(upper.max - 1, lower.max + MaxTurns);
    l.wholeNumbers.track(variable, {index, lower.min, std::max(lower.min, most)});
    return l.lowerBlock(op.getBody(), concatenate(variable, arguments));
  };
  Values initial = l.getAll(op.getOperands(ForOp::Inits));
  if (op.getAttr(attr::Stops))
    return buildStoppingFor(l, lower.index, upper.index, initial, buildTurn);
  return l.buildFor(lower.index, upper.index, 1, initial, buildTurn);
}

static Values lowerCountSteps(Lowering &l, Operation &op) {
  Values x = l.getAll(op.getOperands());
  Value back = l.apply(
      ops::Div, {l.apply(ops::Sub, {x[StepsOp::Lower], x[StepsOp::Upper]}), x[StepsOp::Step]});
  return {l.apply(ops::Neg, l.apply(ops::Floor, back))};
}

/// The variable lies between the bounds. If those cannot have been rounded, it has an integer twin.
static Values lowerTakeSteps(Lowering &l, Operation &op) {
  Values x = l.getAll(op.getOperands());
  Value start = l.apply(ops::Add, {x[StepsOp::Lower], l.number(0)}); // Never -0.
  Value variable =
      l.apply(ops::Add, {start, l.apply(ops::Mul, {x[StepsOp::Turn], x[StepsOp::Step]})});
  auto whole = llvm::map_to_vector(x, [&](Value number) { return l.wholeNumbers.get(number); });
  auto [lower, upper, step] =
      std::tie(whole[StepsOp::Lower], whole[StepsOp::Upper], whole[StepsOp::Step]);
  if (std::max({-lower.min, lower.max, -upper.min, upper.max, -step.min, step.max}) >=
          ExactLimit / 4 ||
      (step.min == 0 && step.max == 0))
    return {variable};
  // Going up it stays from `lower` to below `upper`, and going down the other way round.
  double least =
      std::min(step.max > 0 ? lower.min : INFINITY, step.min < 0 ? upper.min + 1 : INFINITY);
  double most =
      std::max(step.max > 0 ? upper.max - 1 : -INFINITY, step.min < 0 ? lower.max : -INFINITY);
  Value index = l.add(lower.index, l.apply(arith::MulI, {whole[StepsOp::Turn].index, step.index}));
  return {l.wholeNumbers.materialize({index, least, std::max(least, most)})};
}

static Values lowerWhile(Lowering &l, Operation &op) {
  Values initial = l.getAll(op.getOperands());
  SmallVector<Type> types = getTypes(initial);
  Operation &loop = l.create(scf::While, initial, types);
  l.buildRegion(loop.getRegion(0), types, scf::Condition, [&](ArrayRef<Value> carried) {
    Values operands = l.lowerBlock(op.getBody(0), carried);
    operands.front() = l.toCondition(operands.front());
    return operands;
  });
  l.buildRegion(loop.getRegion(1), types, scf::Yield,
                [&](ArrayRef<Value> carried) { return l.lowerBlock(op.getBody(1), carried); });
  return loop.getResults();
}

static Values lowerCall(Lowering &l, Operation &op) {
  return l.emitCall(getCallee(op), l.getAll(op.getOperands()));
}

/// A literal stays data. Only a splat becomes a nest, so that it can be fused away.
static Values lowerConstantValue(Lowering &l, Attribute value) {
  if (auto array = value.dyn_cast<ArrayAttr>()) {
    Values fields;
    for (Attribute field : array.getValue())
      fields.append(lowerConstantValue(l, field));
    return fields;
  }
  auto dense = value.cast<DenseElementsAttr>();
  if (!dense.isSplat())
    return {l.createValue(nest::Constant, {}, dense.getType(), {{attr::Value, dense}})};
  return {l.generate(dense.getType(), {},
                     [&](ArrayRef<Value>) { return l.number(dense.getElements().front()); })};
}

static Values lowerConstant(Lowering &l, Operation &op) {
  return lowerConstantValue(l, op.getAttrs().get(attr::Value));
}

static Values lowerUndefined(Lowering &l, Operation &op) {
  return {l.createEmpty(op.getResult().getType(), {})};
}

void addControlLowerings(LoweringRules &rules) {
  rules[&ops::If] = lowerIf;
  rules[&ops::For] = lowerFor;
  rules[&ops::CountSteps] = lowerCountSteps;
  rules[&ops::TakeSteps] = lowerTakeSteps;
  rules[&ops::While] = lowerWhile;
  rules[&ops::GenericCall] = lowerCall;
  rules[&ops::Constant] = lowerConstant;
  rules[&ops::Undefined] = lowerUndefined;

  rules[&ops::StructConstant] = lowerConstant;
  for (const OpDefinition *structOp : {&ops::StructMake, &ops::StructAccess, &ops::StructInsert})
    rules[structOp] = [](Lowering &l, Operation &op) { return l.replacements.pickParts(op); };
}

} // namespace toy
