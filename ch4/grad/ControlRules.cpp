// The derivatives of branches, loops and calls. Each is the same construct again, around the
// reverse of what was inside. So the backward pass retraces the path that the forward one took.
#include "ch3/StructOps.h"
#include "ch4/grad/Grad.h"
#include "ch4/grad/Reverser.h"
#include "ch4/passes/Exits.h"

#include <cmath>

namespace toy {

/// Null for each that is 0.
static Values lookUpAdjoints(Reverser &r, ArrayRef<Value> values) {
  return Values(llvm::map_range(values, [&](Value value) { return r.adjoints.lookup(value); }));
}

static void setAdjoints(Reverser &r, ArrayRef<Value> values, ArrayRef<Value> adjoints) {
  for (auto [value, adjoint] : llvm::zip_equal(values, adjoints))
    if (adjoint)
      r.adjoints[value] = adjoint;
}

/// Each side adds to the adjoints of the values that it read from outside, and yields those.
static void reverseIf(Reverser &r, Operation &op) {
  Values given = lookUpAdjoints(r, op.getResults());
  Values outer = r.activity.findCaptured(op);
  Values before = lookUpAdjoints(r, outer);
  Value condition = r.primals.recall(op.getOperand());
  auto reverseSide = [&](Block &side) {
    setAdjoints(r, outer, before);
    return r.reverseBlock(side, given, outer);
  };
  setAdjoints(r, outer, buildBackwardIf(r, op, condition, getTypes(outer), reverseSide));
}

static Value recallBound(Reverser &r, Value bound) {
  return r.primals.recall(getScalarConstant(getUnchecked(bound)) ? getUnchecked(bound) : bound);
}

namespace {

/// The turns of a forward loop, last first. A `while` has counted its own, in its first result.
class Countdown {
public:
  Countdown(Reverser &r, Operation &loop) : b(r.builder) {
    lower = loop.is(ops::For) ? recallBound(r, loop.getOperand(ForOp::Lower)) : b.number(0);
    Value upper = loop.is(ops::For) ? recallBound(r, loop.getOperand(ForOp::Upper))
                                    : r.primals.recall(loop.getResult());
    turns = getScalarConstant(lower) == 0 ? upper : b.make(ops::Sub, {upper, lower});
    // From a huge lower bound the variable was rounded, so it is worked out just as it was then.
    isExact = std::abs(getScalarConstant(lower).value_or(INFINITY)) < 0x1p32;
    last = b.make(ops::Sub, {isExact ? upper : turns, 1.0});
  }

  Value getTurns() const { return turns; }
  /// What the forward loop's variable was, `count` turns before its last.
  Value buildVariable(Value count) {
    Value variable = b.make(ops::Sub, {last, count});
    return isExact ? variable : b.add(lower, variable);
  }

private:
  AdjointBuilder &b;
  Value lower, turns, last;
  bool isExact;
};

} // namespace

/// A `for` that takes the same turns, last first. It carries the adjoints of what the loop carried,
/// and those of the values that it read from outside.
static void reverseLoop(Reverser &r, Operation &op) {
  Block &body = op.getRegions().back().getBlock();
  Values carried = getCarried(op);
  auto pickActive = [&](ArrayRef<Value> list) {
    Values picked;
    for (auto [value, argument] : llvm::zip_equal(list, carried))
      if (r.activity.isActive(argument))
        picked.push_back(value);
    return picked;
  };
  Values outer = r.activity.findCaptured(op);
  Values initial = r.take(concatenate(pickActive(op.getResults()), outer));

  Countdown countdown(r, op);
  auto reverseTurn = [&](Value count, ArrayRef<Value> adjoints) {
    r.primals.setAtHand(body.getArgument(0), countdown.buildVariable(count));
    Values given;
    for (Value argument : carried)
      given.push_back(r.activity.isActive(argument) ? adjoints.consume_front() : Value());
    setAdjoints(r, outer, adjoints);
    return r.reverseBlock(body, given, concatenate(pickActive(carried), outer));
  };
  Values results = buildBackwardLoop(r, op, countdown.getTurns(), initial, reverseTurn);

  setAdjoints(r, outer, ArrayRef(results).take_back(outer.size()));
  for (auto [first, adjoint] : llvm::zip(pickActive(getInitial(op)), results))
    if (r.activity.isActive(first))
      r.accumulate(first, adjoint);
}

static CallPattern getPattern(Reverser &r, Operation &call) {
  CallPattern pattern;
  Values given;
  for (Value result : call.getResults()) {
    pattern.resultsWithAdjoints.push_back(r.adjoints.contains(result));
    given.append(r.adjoints.count(result), result);
  }
  // A recursion could meet every mix of arguments. After a few, its calls are treated alike.
  constexpr size_t ManyPatterns = 16;
  auto earlier = r.whole.getPatterns(getCallee(call));
  bool isTailored = llvm::range_size(earlier) < ManyPatterns;
  auto mayBeAtHand = [&](size_t i) {
    return isTailored || llvm::all_of(earlier, [&](const CallPattern &other) {
             return other.arguments[i].isAtHand;
           });
  };
  DenseMap<Value, unsigned> firstPlaces;
  for (auto [i, argument] : llvm::enumerate(call.getOperands())) {
    bool isActive =
        llvm::any_of(given, [&](Value result) { return r.activity.flows(result, argument); });
    unsigned first = isActive ? firstPlaces.try_emplace(argument, i).first->second : i;
    CallPattern::Argument &role = pattern.arguments.emplace_back(first);
    if (first == i)
      role = {first, mayBeAtHand(i) && r.primals.isAtHand(argument), isActive,
              isActive && (!isTailored || r.adjoints.contains(argument))};
  }
  return pattern;
}

/// The call goes to the forward half of its callee, and the backward pass calls the other.
static void reverseCall(Reverser &r, Operation &call) {
  CallPattern pattern = getPattern(r, call);
  auto pick = [&](bool CallPattern::Argument::*property) {
    Values picked;
    for (auto [argument, role] : llvm::zip(call.getOperands(), pattern.arguments))
      if (role.*property)
        picked.push_back(argument);
    return picked;
  };
  Values operands;
  for (Value argument : pick(&CallPattern::Argument::isAtHand))
    operands.push_back(r.primals.recall(argument));
  for (Value result : call.getResults())
    if (r.adjoints.contains(result))
      operands.push_back(r.take(result));
  operands.append(r.take(pick(&CallPattern::Argument::hasAdjoint)));

  auto [forward, backward] = r.whole.split(getCallee(call), pattern);
  Values active = pick(&CallPattern::Argument::isActive);
  call.setAttr(attr::Callee, r.builder.getStringAttr(forward.getName()));
  Operation &reversed =
      r.builder.create(ops::GenericCall, operands, getTypes(active),
                       {{attr::Callee, r.builder.getStringAttr(backward.getName())}});
  r.primals.tapeUsers.insert_range(std::array{&call, &reversed});
  setAdjoints(r, active, reversed.getResults());
}

// A gradient of a gradient meets the inner one's tape. There a push and a pop are each other's
// derivatives, on a tape of adjoints.

static void reversePush(Reverser &r, Operation &push) {
  Operation &pop =
      r.builder.create(ops::Pop, r.take(push.getResult()), getTypes(push.getOperands()));
  for (auto [operand, adjoint] : llvm::zip(push.getOperands(), pop.getResults()))
    if (r.activity.isActive(operand))
      r.accumulate(operand, adjoint);
}

static void reversePop(Reverser &r, Operation &pop) {
  Value tape = pop.getOperand();
  r.accumulate(tape, r.builder.createValue(ops::Push, r.take(pop.getResults()), tape.getType()));
}

void addControlDerivatives(Derivatives &rules) {
  rules[&ops::If] = {.reverse = reverseIf};
  rules[&ops::For] = {.reverse = reverseLoop};
  rules[&ops::While] = {.reverse = reverseLoop};
  rules[&ops::GenericCall] = {.reverse = reverseCall};
  rules[&ops::Undefined] = {};
  rules[&ops::EmptyTape] = {.reverse = [](Reverser &r, Operation &op) { r.take(op.getResult()); }};
  rules[&ops::Push] = {.reverse = reversePush};
  rules[&ops::Pop] = {.reverse = reversePop};

  // These give nothing, or are gone from a flat function.
  for (const OpDefinition *other : std::initializer_list<const OpDefinition *>{
           &ops::Yield, &ops::Condition, &ops::Return, &ops::Break, &ops::Continue, &ops::TakeSteps,
           &ops::Grad, &ops::StructConstant, &ops::StructMake, &ops::StructAccess,
           &ops::StructInsert})
    rules[other] = {};
}

} // namespace toy
