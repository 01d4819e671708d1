// Branches, loops and calls. Control flow is structured: a variable that a region assigns becomes a
// result, and, in a loop, a block argument too.
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"

#include <cmath>

namespace toy {

constexpr Arity Any = atLeast(0);

static void verifyCondition(Operation &op) {
  require(op.getOperand().getType().isa<TensorType>(), "needs a tensor as its condition");
}

static void verifyIf(Operation &op) {
  verifyCondition(op);
  unsigned yields = 0;
  for (Region &region : op.getRegions()) {
    Operation &last = region.getBlock().getTerminator();
    require(region.getBlock().getNumArguments() == 0, "takes no block arguments");
    if (isJump(last))
      continue;
    require(last.is(ops::Yield), "needs regions that end in toy.yield or a jump");
    requireFlow(last.getOperands(), op.getResults(), "a yield and results");
    ++yields;
  }
  require(yields > 0, "needs a region that yields");
}

bool isTrue(const RuntimeValue &condition) {
  checkCondition(getShape(condition));
  return getElements(condition).front() != 0;
}

static void runIf(Execution &execution) {
  execution.setResults(execution.runRegion(isTrue(execution[0]) ? 0 : 1));
}

///   results = if (condition) { yield } else { yield }
const ToyOp ops::If({.name = "toy.if",
                     .operands = 1,
                     .results = Any,
                     .traits = Pure | Branches,
                     .verify = verifyIf,
                     .regions = 2,
                     .betweenRegions = "else",
                     .run = runIf});

const ToyOp
    ops::Yield({.name = "toy.yield", .operands = Any, .results = 0, .traits = Pure | Terminator});

static void verifyFor(Operation &op) {
  verifyForLoop(op, ForOp::Inits, ops::Yield);
  for (unsigned i : {ForOp::Lower, ForOp::Upper})
    require(getDefiningOp(op.getOperand(i), ops::CheckBound), "needs bounds from toy.check_bound");
  require(
      !op.getAttr(attr::Stops) ||
          (op.getNumResults() > 0 && op.getResults().back().getType() ==
                                         TensorType::get(op.getParentFunction().getContext(), {})),
      "needs a scalar to stop it");
}

/// Runs a loop's body, and gives whether the loop goes on.
static bool takeTurn(Execution &execution, unsigned region, RuntimeValues &carried) {
  carried = execution.runRegion(region, std::move(carried));
  execution.takeJump(ops::Continue, carried);
  return !execution.takeJump(ops::Break, carried) && !execution.isJumping();
}

static void runFor(Execution &execution) {
  double lower = execution[ForOp::Lower].number;
  double turns = execution[ForOp::Upper].number - lower;
  bool stops = bool(execution.getOp().getAttr(attr::Stops));
  RuntimeValues carried = execution.takeFrom(ForOp::Inits);
  for (int64_t turn = 0; double(turn) < turns && (!stops || carried.back().number == 0); ++turn) {
    carried.insert(carried.begin(), {.number = lower + double(turn)});
    if (!takeTurn(execution, 0, carried))
      break;
  }
  execution.setResults(std::move(carried));
}

///   results = for (lower, upper, initial...) { ^(i, carried...) yield }
const ToyOp ops::For({.name = "toy.for",
                      .operands = atLeast(2),
                      .results = Any,
                      .traits = Pure,
                      .verify = verifyFor,
                      .regions = 1,
                      .run = runFor});

// A loop with a step counts its turns from 0, and works out its variable in each.

static void verifyCountSteps(Operation &op) {
  require(getDefiningOp(op.getOperand(StepsOp::Lower), ops::CheckBound) &&
              getDefiningOp(op.getOperand(StepsOp::Upper), ops::CheckBound) &&
              getDefiningOp(op.getOperand(StepsOp::Step), ops::CheckStep),
          "needs checked bounds and a checked step");
}

static Type inferScalar(const TypeQuery &query) { return query.getTensorType({}); }

static RuntimeValue countSteps(const Evaluation &e) {
  double span = e.operands[StepsOp::Upper].number - e.operands[StepsOp::Lower].number;
  return {.number = std::ceil(span / e.operands[StepsOp::Step].number)};
}

/// (lower, upper, step)
const ToyOp ops::CountSteps({.name = "toy.count_steps",
                             .operands = 3,
                             .traits = Pure | OnTensors,
                             .verify = verifyCountSteps,
                             .inferType = inferScalar,
                             .evaluate = countSteps});

/// Chapter 5 counts on the result to lie between the bounds.
static void verifyTakeSteps(Operation &op) {
  Value turn = op.getOperand(StepsOp::Turn);
  Operation *loop =
      turn.getDefiningOp() || turn.getIndex() != 0 ? nullptr : turn.getParentBlock()->getParentOp();
  auto getChecked = [&](unsigned bound) {
    Operation *check = getDefiningOp(loop->getOperand(bound), ops::CheckBound);
    return check ? check->getOperand() : turn;
  };
  Operation *count = loop && loop->is(ops::For)
                         ? getDefiningOp(getChecked(ForOp::Upper), ops::CountSteps)
                         : nullptr;
  require(count && getScalarConstant(getChecked(ForOp::Lower)) == 0 &&
              op.getOperands() == concatenate(count->getOperands(), turn),
          "needs the variable of a loop that counts these steps");
}

/// (lower, upper, step, turn). Adding 0 turns a -0 into 0, as in a loop with no step.
const ToyOp ops::TakeSteps({.name = "toy.take_steps",
                            .operands = 4,
                            .traits = Pure | OnTensors,
                            .verify = verifyTakeSteps,
                            .inferType = inferScalar,
                            .evaluate = [](const Evaluation &e) -> RuntimeValue {
                              return {.number = e.operands[StepsOp::Lower].number + 0.0 +
                                                e.operands[StepsOp::Turn].number *
                                                    e.operands[StepsOp::Step].number};
                            }});

static void verifyWhile(Operation &op) { verifyWhileLoop(op, ops::Condition, ops::Yield); }

void runWhileLoop(Execution &execution, function_ref<bool(const RuntimeValue &)> isTrue) {
  RuntimeValues carried = execution.takeFrom(0);
  while (true) {
    carried = execution.runRegion(0, std::move(carried));
    bool goesOn = isTrue(carried.front());
    carried.erase(carried.begin());
    if (!goesOn || !takeTurn(execution, 1, carried))
      return execution.setResults(std::move(carried));
  }
}

///   results = while (initial...) { ^(carried...) condition } do { ^(carried...) yield }
/// Like a call, it is not pure even if it only computes: it might never end.
const ToyOp ops::While({.name = "toy.while",
                        .operands = Any,
                        .results = Any,
                        .verify = verifyWhile,
                        .regions = 2,
                        .betweenRegions = "do",
                        .run = [](Execution &execution) { runWhileLoop(execution, isTrue); }});

const ToyOp ops::Condition({.name = "toy.condition",
                            .operands = atLeast(1),
                            .results = 0,
                            .traits = Terminator,
                            .verify = verifyCondition});

static void readCall(Reader &reader, OperationState &state) {
  state.attributes.set(attr::Callee, StringAttr::get(reader.getContext(), reader.readSymbol()));
  reader.expect("(");
  reader.readList(")", [&] { state.operands.push_back(reader.readOperand()); });
  reader.readAttributes(state.attributes);
  reader.readFunctionalType(state);
}

constexpr OpSyntax CallSyntax{printCall, readCall};

void runCall(Execution &execution) {
  Function callee = execution.getModule().getCallee(execution.getOp());
  execution.setResults(execution.call(callee, execution.takeFrom(0)));
}

const ToyOp ops::GenericCall({.name = "toy.generic_call",
                              .operands = Any,
                              .results = Any,
                              .traits = CallLike,
                              .verify = verifyCall,
                              .syntax = &CallSyntax,
                              .run = runCall});

bool isJump(const Operation &op) {
  return op.is(ops::Return) || op.is(ops::Break) || op.is(ops::Continue);
}

/// The `if`, or the jump itself, that stands directly in a loop or a function.
static const Operation &leaveBranches(const Operation &op) {
  const Operation *outermost = &op;
  while (outermost->getParentOp() && outermost->getParentOp()->is(ops::If))
    outermost = outermost->getParentOp();
  return *outermost;
}

Operation *getEnclosingLoop(const Operation &op) { return leaveBranches(op).getParentOp(); }

Values getInitial(const Operation &loop) {
  return loop.getOperands(loop.is(ops::For) ? ForOp::Inits : 0);
}

Values getCarried(Operation &loop) {
  return loop.is(ops::For) ? loop.getBody().getArguments(1) : loop.getBody(1).getArguments();
}

void guardFinalJump(Builder &builder, Block &body) {
  Operation &last = body.getTerminator();
  if (!isJump(last))
    return;
  Builder::InsertionGuard guard(builder);
  builder.setInsertionPoint(last);
  Operation &branch = builder.create(ops::If, createScalar(builder, 1));
  builder.setInsertionPointToEnd(branch.getRegion(0).emplaceBlock());
  builder.insert(&last);
  builder.setInsertionPointToEnd(branch.getRegion(1).emplaceBlock());
  builder.create(ops::Yield);
  builder.setInsertionPointToEnd(body);
  builder.create(ops::Yield, getCarried(*body.getParentOp()));
}

static void verifyJump(Operation &op) {
  for (const Operation *inner = &op; Operation *loop = getEnclosingLoop(*inner); inner = loop)
    require(leaveBranches(*inner).getBlock() == &loop->getRegions().back().getBlock(),
            "cannot stand in the condition of a loop");
  if (op.is(ops::Return))
    return verifyReturnedTypes(op);
  require(getEnclosingLoop(op), "can stand only inside a loop");
  requireFlow(op.getOperands(), getEnclosingLoop(op)->getResults(),
              "a jump and its loop's results");
}

void runJump(Execution &execution) { execution.startJump(); }

/// A jump may end a region of an `if`.
static ToyOp jumpRow(StringRef name) {
  return ToyOp({.name = name,
                .operands = Any,
                .results = 0,
                .traits = Terminator,
                .verify = verifyJump,
                .run = runJump});
}

/// These two take what the innermost loop carries.
const ToyOp ops::Break = jumpRow("toy.break");
const ToyOp ops::Continue = jumpRow("toy.continue");
const ToyOp ops::Return = jumpRow("toy.return");

} // namespace toy
