// Keeps the tools from the REPL, and shows LLVM IR, before and after LLVM's optimiser, and
// assembly.
#include "ch6/tools/Tools6.h"

#include "ch6/tools/Listings.h"
#include "ch6/tools/LocationKeeper.h"

namespace toy {

std::optional<int> Tools6::start() {
  if (compiler.wantsRepl && !pagePath.empty())
    return refuse("--explore needs a whole program, not --repl");
  if (pagePath.empty() && compiler.startsRepl() && looksIntoPasses())
    return refuse("--passes, --check-passes and --remarks need a file, not the REPL");
  return Tools5::start();
}

void Tools6::addRemarkers(Remarkers &remarkers, Remarks &remarks) {
  Tools5::addRemarkers(remarkers, remarks);
  bool optimizesAll = llvm::is_contained({"llvm", "mlir-llvm", "asm"}, compiler.actionName);
  bool usesLLVM =
      optimizesAll || llvm::is_contained({"", "jit", "obj", "exe"}, compiler.actionName);
  if (usesLLVM && compiler.passManager.options.optimizes)
    remarkers.push_back(createVectorRemarker(remarks, optimizesAll));
}

LogicalResult Tools6::addModuleStages(Module &module, explore::Page &page) {
  if (failed(Tools5::addModuleStages(module, page)))
    return failure();
  markUnknownLocations();
  PhaseTimes &times = compiler.times;
  bool optimizes = compiler.passManager.options.optimizes;
  NativeCompiler native(compiler.sources, times, {.optimizes = false, .hasDebugInfo = true});
  native.inspectLLVM(module, [&](llvm::Module &code) {
    page.stages.push_back({"LLVM IR", "The same loops, as basic blocks and branches.", "llvm",
                           listLLVM(code, page), /*isMain=*/!optimizes});
    Backend backend = Backend::createForHost();
    if (optimizes) {
      times.measure("llvm-optimize", [&] { backend.optimize(code); });
      page.stages.push_back({"LLVM IR, optimised",
                             "After LLVM has tidied and vectorised the loops.", "llvm",
                             listLLVM(code, page)});
    }
    std::string assembly = times.measure("llvm-codegen", [&] {
      return backend.emit(code, Backend::Output::Assembly, optimizes,
                          std::make_unique<LocationKeeper>());
    });
    page.stages.push_back({"Assembly", "Instructions for the processor that made this page.", "asm",
                           listAssembly(assembly, page)});
  });
  return success();
}

} // namespace toy
