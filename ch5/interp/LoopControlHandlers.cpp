// Runs loops, branches and calls, with those into the run-time library.
#include "ch2/interp/Handlers.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"

namespace toy {

/// A parallel loop may run its turns in any order, so also in this one.
static void runFor(Execution &execution) {
  int64_t upper = execution[scf::ForOp::Upper].integer;
  int64_t step = execution[scf::ForOp::Step].integer;
  RuntimeValues carried = execution.takeFrom(scf::ForOp::Inits);
  for (int64_t i = execution[scf::ForOp::Lower].integer; i < upper; i += step) {
    carried.insert(carried.begin(), {.integer = i});
    carried = execution.runRegion(0, std::move(carried));
  }
  execution.setResults(std::move(carried));
}

/// They may point into `first`.
static RuntimeArguments getRuntimeArguments(Execution &execution, RuntimeValue &first) {
  Operation &call = execution.getOp();
  RuntimeArguments arguments{execution.getEffects()};
  if (auto text = call.getAttr(attr::Text))
    arguments.text = text.getValue();
  for (auto [i, type] : llvm::enumerate(getTypes(call.getOperands()))) {
    if (type.isElement() && !isFloat(type)) {
      arguments.integers.push_back(execution[i].integer);
      continue;
    }
    first = execution[i];
    arguments.elements =
        type.isa<MemRefType>() ? getBufferElements(first) : getMutableElements(first);
    arguments.shape = type.isa<MemRefType>() ? getBufferShape(first) : getShape(first);
    arguments.type = getElementType(type);
  }
  return arguments;
}

/// Not inlined, so that its variables take no room in each frame of a deep recursion.
[[gnu::noinline]] static void callRuntime(Execution &execution) {
  RuntimeValue first;
  RuntimeArguments arguments = getRuntimeArguments(execution, first);
  getRuntimeLibrary().at(calls::getName(execution.getOp()))(arguments);
  if (execution.getOp().getNumResults() > 0)
    execution.result().integer = arguments.result;
}

static void runAnyCall(Execution &execution) {
  Function callee = execution.getModule().getCallee(execution.getOp());
  if (callee.isDeclaration())
    return callRuntime(execution);
  runCall(execution);
}

void addLoopControlHandlers(Handlers &handlers) {
  handlers[&scf::If] = [](Execution &e) { e.setResults(e.runRegion(e[0].integer ? 0 : 1)); };
  handlers[&scf::For] = runFor;
  handlers[&scf::Parallel] = runFor;
  handlers[&scf::While] = [](Execution &execution) {
    runWhileLoop(execution, [](const RuntimeValue &condition) { return condition.integer != 0; });
  };
  handlers[&func::Call] = runAnyCall;
  handlers[&func::Return] = runJump;
}

} // namespace toy
