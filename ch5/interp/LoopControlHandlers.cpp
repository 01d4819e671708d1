// Runs loops, branches and calls, with those into the run-time library.
#include "ch2/interp/Handlers.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Npy.h"
#include "common/runtime/Print.h"

namespace toy {

/// A parallel loop may run its turns in any order, so also in this one.
static void runFor(Execution &execution) {
  int64_t upper = execution[1].integer;
  int64_t step = execution[2].integer;
  RuntimeValues carried = execution.takeFrom(3);
  for (int64_t i = execution[0].integer; i < upper; i += step) {
    carried.insert(carried.begin(), {.integer = i});
    carried = execution.runRegion(0, std::move(carried));
  }
  execution.setResults(std::move(carried));
}

static void callRuntime(Execution &execution, StringRef name) {
  using E = Execution &;
  static constexpr auto GetText = [](E e) { return e.getOp().getString("text").str(); };
  static const llvm::StringMap<void (*)(E)> Functions = {
      {calls::PrintText, [](E e) { runtime::printText(GetText(e)); }},
      {calls::PrintScalar, [](E e) { runtime::printTensor(&e[0].number, {}); }},
      {calls::PrintTensor,
       [](E e) { runtime::printTensor(getBufferElements(e[0]).data(), getBufferShape(e[0])); }},
      {calls::EndPrint, [](E) { runtime::endPrint(); }},
      {calls::Load,
       [](E e) {
         runtime::loadNpy(GetText(e), getBufferElements(e[0]).data(), getBufferShape(e[0]));
       }},
      {calls::Save,
       [](E e) {
         runtime::saveNpy(GetText(e), getBufferElements(e[0]).data(), getBufferShape(e[0]));
       }},
      {calls::FailIndex, [](E e) { runtime::failIndex(e[0].number, e[1].integer); }},
      {calls::FailWindow,
       [](E e) { runtime::failWindow(e[0].number, e[1].integer, e[2].integer); }},
      {calls::FailBound, [](E e) { runtime::failBound(e[0].number); }},
      {calls::FailSeed, [](E e) { runtime::failSeed(e[0].number); }},
      {calls::FailRecursion, [](E) { runtime::failRecursion(); }},
  };
  Functions.at(name)(execution);
}

static void runAnyCall(Execution &execution) {
  Function callee = execution.getModule().getCallee(execution.getOp());
  if (callee.isDeclaration())
    callRuntime(execution, callee.getName());
  else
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
  handlers[&func::Return] = runReturn;
}

} // namespace toy
