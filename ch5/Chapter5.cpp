// Start here. Chapter 5 follows chapter 4's passes with its own, which take five decisions:
//
//   lower        what is each element?        Toy dialect -> nests on tensors
//   fuse         which tensors exist at all?
//   own-buffers  where does each one live?    -> nests on buffers
//   schedule     in what order, and by whom?  -> loops
//   outline      in which function?
//
// The passes in between are optimisations, and -opt turns them on.
#include "ch5/Chapter5.h"

#include "ch2/text/Printer.h"
#include "ch4/passes/Passes.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch5/passes/Passes.h"

namespace toy {

Chapter5::Chapter5() {
  chapter = 5;
  addControlLowerings(loweringRules);
  addElementwiseLowerings(loweringRules);
  addTensorLowerings(loweringRules);
  addSubscriptLowerings(loweringRules);
  addReductionLowerings(loweringRules);
  addEffectLowerings(loweringRules);
  addTapeLowerings(loweringRules);
  addArithmeticHandlers(handlers);
  addMemoryHandlers(handlers);
  addLoopControlHandlers(handlers);

  auto emitLoops = [this](Module &module, raw_ostream &os) {
    if (failed(runPasses(module)))
      return failure();
    print(module, os, getPrintedLocations());
    return success();
  };
  addModuleAction("loops", "Loops and buffers, in MLIR's own dialects", emitLoops);
  addModuleAction("mlir-affine", "The same as loops", emitLoops);
}

Pipeline Chapter5::getPipeline() {
  return {
      createSpecializePass(diagnostics, specializedCount),
      createRemoveEarlyReturnsPass(),
      createGradPass(derivatives, diagnostics),
      createInlinePass(inlinedCount),
      createCanonicalizePass(),
      createCSEPass(),
      createLowerPass(loweringRules),
      createFusePass(),
      createReuseInputsPass(),
      createOwnBuffersPass(),
      createPassViewsPass(),
      createPromoteToStackPass(),
      createVersionLoopsPass(),
      createPackProductsPass(machine),
      createJamRowsPass(machine),
      createTilePass(machine),
      createVectorizePass(machine),
      createFuseRowsPass(machine),
      createInterleaveRowsPass(machine),
      createParallelizePass(),
      createSchedulePass(),
      createOutlinePass(),
  };
}

LogicalResult Chapter5::interpret(Module &module) {
  LogicalResult result = Chapter4::interpret(module);
  if (int64_t leaks = takeLeakCount(); leaks != 0 && succeeded(result))
    return diagnostics.error({}, FaultPrefix + "leaks " + countOf(leaks, "buffer"));
  return result;
}

} // namespace toy
