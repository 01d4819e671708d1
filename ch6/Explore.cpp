// Chapter 6's part of --explore: LLVM IR, before and after LLVM's optimiser, and assembly.
#include "ch6/Chapter6.h"
#include "ch6/codegen/Listings.h"

namespace toy {

LogicalResult Chapter6::addModuleStages(Module &module, explore::Page &page) {
  if (failed(Chapter5::addModuleStages(module, page)))
    return failure();
  markUnknownLocations();
  bool optimizes = passManager.options.optimizes;
  NativeCompiler compiler(sources, times, {.optimizes = false, .hasDebugInfo = true});
  compiler.inspectLLVM(module, [&](llvm::Module &code) {
    page.stages.push_back({"LLVM IR", "The same loops, as basic blocks and branches.", "llvm",
                           listLLVM(code, page), /*isMain=*/!optimizes});
    Backend backend = Backend::createForHost();
    if (optimizes) {
      times.measure("llvm-optimize", [&] { backend.optimize(code); });
      page.stages.push_back({"LLVM IR, optimised",
                             "After LLVM has tidied and vectorised the loops.", "llvm",
                             listLLVM(code, page)});
    }
    std::string assembly = times.measure(
        "llvm-codegen", [&] { return backend.emit(code, Backend::Output::Assembly, optimizes); });
    page.stages.push_back({"Assembly", "Instructions for the processor that made this page.", "asm",
                           listAssembly(assembly, page)});
  });
  return success();
}

} // namespace toy
