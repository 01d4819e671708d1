// Start here. Chapter 5 appends its passes to chapter 4's, which take five decisions:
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
#include "ch5/inspect/Inspect.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch5/passes/Passes.h"

namespace toy {

Chapter5::Chapter5() {
  chapter = 5;
  addControlLowerings(loweringRules);
  addElementwiseLowerings(loweringRules);
  addTensorLowerings(loweringRules);
  addEffectLowerings(loweringRules);
  addArithmeticHandlers(handlers);
  addMemoryHandlers(handlers);
  addLoopControlHandlers(handlers);
  addNestHandlers(handlers);
  describeLoopPasses(inspector);

  std::vector<Pass> loopPasses = {
      {"lower", Pass::Required, [this](Module &module) { lowerToNests(module, loweringRules); }},
      {"fuse", Pass::Optimization, onEachFunction(fuse)},
      {"reuse-inputs", Pass::Optimization, onEachFunction(reuseInputs)},
      {"own-buffers", Pass::Required, ownBuffers},
      {"promote-to-stack", Pass::Optimization, onEachFunction(promoteToStack)},
      {"parallelize", Pass::Optimization, onEachFunction(parallelize)},
      {"fuse-rows", Pass::Optimization,
       onEachFunction([this](Function function) { fuseRows(function, machine); })},
      {"tile", Pass::Optimization,
       onEachFunction([this](Function function) { tileTransposes(function, machine); })},
      {"jam-rows", Pass::Optimization, onEachFunction(jamRows)},
      {"pack-products", Pass::Optimization,
       onEachFunction([this](Function function) { packProducts(function, machine); })},
      {"schedule", Pass::Required, onEachFunction(schedule)},
      {"outline", Pass::Required, outlineNests},
  };
  llvm::append_range(passes, loopPasses);

  auto emitLoops = [this](Module &module, raw_ostream &os) {
    if (failed(runPasses(module)))
      return failure();
    print(module, os, getPrintedLocations());
    return success();
  };
  addModuleAction("loops", "Loops and buffers, in MLIR's own dialects", emitLoops);
  addModuleAction("mlir-affine", "The same as loops", emitLoops);
}

LogicalResult Chapter5::interpret(Module &module) {
  LogicalResult result = Chapter4::interpret(module);
  if (int64_t leaks = takeLeakCount(); leaks != 0 && succeeded(result))
    return diagnostics.error({}, FaultPrefix + "leaks " + countOf(leaks, "buffer"));
  return result;
}

} // namespace toy
