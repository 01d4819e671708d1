// The handlers that record and guard in a trial of lowered IR.
#include "ch2/interp/Handlers.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/inspect/Inspect.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch5/passes/Passes.h"

#include <cmath>

namespace toy {

static void recordCall(Trial &trial, Execution &e, StringRef callee) {
  RuntimeValue first;
  RuntimeArguments arguments = getRuntimeArguments(e, first);
  if (callee == calls::PrintText)
    trial.printText(arguments.text);
  else if (callee == calls::PrintScalar || callee == calls::PrintTensor)
    trial.printTensor(arguments.elements, arguments.shape);
  else if (callee == calls::EndPrint)
    trial.endPrint(e.getOp().getLoc());
  else if (callee == calls::Save)
    trial.save(e.getOp().getLoc(), arguments.text, arguments.elements, arguments.shape);
  else if (callee == calls::Load)
    trial.load(arguments.text, arguments.elements, arguments.shape);
  else
    getRuntimeLibrary().at(callee)(arguments);
}

static double countTurns(Execution &e) {
  double length = double(e[1].integer) - double(e[0].integer);
  return length > 0 && e[2].integer <= 0 ? INFINITY : length / double(e[2].integer);
}

/// Whether a parallel loop can neither print nor fail, so that no order of its turns should show.
static bool isSilent(Execution &e) {
  bool hasCall = false;
  e.getOp().walk([&](Operation &op) {
    hasCall |= op.is(func::Call) && !e.getModule().getCallee(op).getAttrs().get(NestAttr);
  });
  return !hasCall;
}

void setUpLoopTrial(Trial &trial) {
  trial.library.insert_range(getRuntimeLibrary().keys());
  trial.wrap(func::Call, [&trial](Execution &e, const Handler &plain) {
    Function callee = e.getModule().getCallee(e.getOp());
    if (callee.isDeclaration())
      recordCall(trial, e, callee.getName());
    else
      plain(e);
  });
  trial.handlers[&nest::Load] = [&trial](Execution &e) {
    ArrayRef<int64_t> shape = getShapeOf(e.getOp().getResult().getType());
    e.result() = makeTensor(shape);
    trial.load(e.getOp().getString("path"), getMutableElements(e.result()), shape);
  };

  trial.handlers[&scf::While] = [&trial](Execution &e) {
    runWhileLoop(e, [&](const RuntimeValue &condition) {
      trial.takeTurnOfWhileLoop();
      return condition.integer != 0;
    });
  };
  trial.wrap(scf::For, [&trial](Execution &e, const Handler &plain) {
    trial.startForLoop(countTurns(e));
    plain(e);
  });
  // Going backwards shows up turns that are not independent after all.
  trial.wrap(scf::Parallel, [&trial](Execution &e, const Handler &plain) {
    trial.startForLoop(countTurns(e));
    if (!isSilent(e))
      return plain(e);
    for (int64_t i = e[1].integer - 1; i >= e[0].integer; --i)
      e.runRegion(0, {{.integer = i}});
  });

  trial.findFinalFault = [] {
    int64_t leaks = takeLeakCount();
    return leaks == 0 ? "" : "leaks " + countOf(leaks, "buffer");
  };
}

} // namespace toy
