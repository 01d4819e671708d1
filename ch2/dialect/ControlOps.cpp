// Branches, loops and calls. Control flow is structured: a variable that a region assigns becomes a
// result, and, in a loop, a block argument too.
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"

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
    if (last.is(ops::Return))
      continue;
    require(last.is(ops::Yield), "needs regions that end in toy.yield or toy.return");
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
}

static void runFor(Execution &execution) {
  double lower = execution[ForOp::Lower].number;
  double turns = execution[ForOp::Upper].number - lower;
  RuntimeValues carried = execution.takeFrom(ForOp::Inits);
  for (int64_t turn = 0; double(turn) < turns; ++turn) {
    carried.insert(carried.begin(), {.number = lower + double(turn)});
    carried = execution.runRegion(0, std::move(carried));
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

static void verifyWhile(Operation &op) { verifyWhileLoop(op, ops::Condition, ops::Yield); }

void runWhileLoop(Execution &execution, function_ref<bool(const RuntimeValue &)> isTrue) {
  RuntimeValues carried = execution.takeFrom(0);
  while (true) {
    carried = execution.runRegion(0, std::move(carried));
    bool goesOn = isTrue(carried.front());
    carried.erase(carried.begin());
    if (!goesOn)
      return execution.setResults(std::move(carried));
    carried = execution.runRegion(1, std::move(carried));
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

static void verifyReturn(Operation &op) {
  for (Operation *parent = op.getParentOp(); parent; parent = parent->getParentOp())
    require(parent->is(ops::If), "cannot stand inside a loop");
  verifyReturnedTypes(op);
}

void runReturn(Execution &execution) { execution.returnFromFunction(execution.takeFrom(0)); }

/// It may end a region of an `if`, as well as a function.
const ToyOp ops::Return({.name = "toy.return",
                         .operands = Any,
                         .results = 0,
                         .traits = Terminator,
                         .verify = verifyReturn,
                         .run = runReturn});

} // namespace toy
