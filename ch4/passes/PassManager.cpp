// The loop over passes.
#include "ch4/passes/PassManager.h"

#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"

namespace toy {

LogicalResult PassManager::run(ArrayRef<Pass> passes, Module &module) {
  for (const Pass &pass : passes) {
    if (pass.role == Pass::Optimization &&
        (!options.optimizes || llvm::is_contained(options.disabled, pass.name)))
      continue;
    if (failed(runWatched(pass, module)))
      return failure();

    if (options.printsAfterAll || llvm::is_contained(options.printAfter, pass.name)) {
      llvm::buffer_ostream os(llvm::errs());
      print(module, os << "// -----// IR Dump After " << pass.name << " //----- //\n",
            options.printedLocations);
    }
    if (options.verifiesEach && failed(verify(module, diagnostics)))
      return diagnostics.error({}, "pass '" + pass.name + "' left invalid IR");
  }
  return success();
}

LogicalResult PassManager::runWatched(const Pass &pass, Module &module) {
  for (PassInstrumentation *watcher : instrumentations)
    watcher->runBeforePass(pass, module);
  times.measure(pass.name, [&] { pass.run(module); });
  if (failed(diagnostics.getResult()))
    return failure();
  for (PassInstrumentation *watcher : instrumentations)
    watcher->runAfterPass(pass, module);
  return diagnostics.getResult();
}

std::function<void(Module &)> onEachFunction(std::function<void(Function)> run) {
  return [run = std::move(run)](Module &module) {
    for (Function function : module.getFunctions())
      if (!function.isDeclaration())
        run(function);
  };
}

} // namespace toy
