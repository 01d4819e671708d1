// Runs control flow, calls, and the operations that write output.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch2/interp/Handlers.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Npy.h"
#include "common/runtime/Print.h"

namespace toy {

bool isTrue(const RuntimeValue &condition) {
  checkCondition(getShape(condition));
  return getElements(condition).front() != 0;
}

static void runIf(Execution &execution) {
  execution.setResults(execution.runRegion(isTrue(execution[0]) ? 0 : 1));
}

static void runFor(Execution &execution) {
  double lower = execution[0].number;
  double turns = execution[1].number - lower;
  RuntimeValues carried = execution.takeFrom(2);
  for (int64_t turn = 0; double(turn) < turns; ++turn) {
    carried.insert(carried.begin(), {.number = lower + double(turn)});
    carried = execution.runRegion(0, std::move(carried));
  }
  execution.setResults(std::move(carried));
}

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

void runCall(Execution &execution) {
  Function callee = execution.getModule().getCallee(execution.getOp());
  execution.setResults(execution.call(callee, execution.takeFrom(0)));
}

void runReturn(Execution &execution) { execution.returnFromFunction(execution.takeFrom(0)); }

void failInternally(const Twine &what) { fail((FaultPrefix + what).str()); }

static void runPrint(Execution &execution) {
  for (unsigned i = 0; i < execution.size(); ++i) {
    runtime::printText(getPrintText(execution.getOp(), i));
    runtime::printTensor(getElements(execution[i]).data(), getShape(execution[i]));
  }
  runtime::printText(getPrintText(execution.getOp(), execution.size()));
  runtime::endPrint();
}

static void runSave(Execution &execution) {
  runtime::saveNpy(execution.getOp().getString("path").str(), getElements(execution[0]).data(),
                   getShape(execution[0]));
}

void addControlHandlers(Handlers &handlers) {
  handlers[&ops::If] = runIf;
  handlers[&ops::For] = runFor;
  handlers[&ops::While] = [](Execution &execution) { runWhileLoop(execution, isTrue); };
  handlers[&ops::GenericCall] = runCall;
  handlers[&ops::Return] = runReturn;
  handlers[&ops::Print] = runPrint;
  handlers[&ops::Save] = runSave;
}

} // namespace toy
