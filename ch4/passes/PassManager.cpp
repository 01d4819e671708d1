// The loop over passes.
#include "ch4/passes/PassManager.h"

#include "ch2/ir/Observer.h"
#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"
#include "ch4/specialize/Specializer.h"

namespace toy {

LogicalResult PassManager::run(ArrayRef<Pass> passes, Module &module) {
  auto runAll = [&] {
    return success(
        llvm::all_of(passes, [&](const Pass &pass) { return succeeded(runPass(pass, module)); }));
  };
  Observer *observer = module.getContext().observer;
  return observer ? observer->watchPipeline(module, runAll) : runAll();
}

LogicalResult PassManager::runPass(const Pass &pass, Module &module) {
  if (pass.role == Pass::Optimization &&
      (!options.optimizes || llvm::is_contained(options.disabled, pass.name)))
    return success();

  auto runTimed = [&] {
    times.measure(pass.name, [&] { pass.run(module); });
    return diagnostics.getResult();
  };
  Observer *observer = module.getContext().observer;
  if (failed(observer ? observer->watchPass(pass, module, runTimed) : runTimed()))
    return failure();

  printAfter(pass.name, module);
  if (options.verifiesEach && failed(verify(module, diagnostics)))
    return diagnostics.error({}, "pass '" + pass.name + "' left invalid IR");
  return success();
}

/// Prints the function of this name, or all of its clones.
static void printNamed(StringRef name, Module &module, Printer printer) {
  llvm::SetVector<StringRef> names;
  for (Function function : module.getFunctions()) {
    // A suffix such as `.device` marks a clone too.
    if (StringRef own = getGenericName(function.getName());
        own == name || own.split('.').first == name)
      printer.printFunction(function);
    if (!function.isDeclaration())
      names.insert(getGenericName(function.getName()));
  }
  if (!names.contains(name))
    printer << "// No function '" << name << "' is defined here; there are "
            << llvm::join(names, ", ") << ".\n";
}

void PassManager::printAfter(StringRef pass, Module &module) const {
  llvm::SetVector<StringRef> functions; // No name stands for the whole module.
  if (options.printsAfterAll)
    functions.insert("");
  for (StringRef request : options.printAfter)
    if (auto [wanted, function] = request.split(':'); wanted == pass)
      functions.insert(function);

  for (StringRef function : functions) {
    llvm::buffer_ostream os(llvm::errs());
    os << "// -----// IR Dump After " << pass << " //----- //\n";
    if (function.empty())
      print(module, os, options.printedLocations);
    else
      printNamed(function, module, Printer(os, options.printedLocations));
  }
}

std::function<void(Module &)> onEachFunction(std::function<void(Function)> run) {
  return [run = std::move(run)](Module &module) {
    for (Function function : module.getFunctions())
      if (!function.isDeclaration())
        run(function);
  };
}

} // namespace toy
