// The handlers that guard a trial of lowered IR.
#include "ch2/interp/Handlers.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch5/passes/Passes.h"
#include "ch5/tools/Tools5.h"

#include <cmath>

namespace toy {

static double countTurns(Execution &e) {
  double length = double(e[scf::ForOp::Upper].integer) - double(e[scf::ForOp::Lower].integer);
  auto step = double(e[scf::ForOp::Step].integer);
  return length > 0 && step <= 0 ? INFINITY : length / step;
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
    for (int64_t i = e[scf::ForOp::Upper].integer - 1; i >= e[scf::ForOp::Lower].integer; --i)
      e.runRegion(0, {{.integer = i}});
  });

  trial.findFinalFault = [] {
    int64_t leaks = takeLeakCount();
    return leaks == 0 ? "" : "leaks " + countOf(leaks, "buffer");
  };
}

} // namespace toy
