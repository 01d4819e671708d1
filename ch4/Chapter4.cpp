// Start here. Chapter 4 puts passes between the front end and the interpreter.
#include "ch4/Chapter4.h"

#include "ch2/text/Printer.h"
#include "ch4/passes/Passes.h"
#include "ch4/specialize/Specializer.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace toy {

Chapter4::Chapter4() {
  chapter = 4;
  // Specialisation comes first, so that -opt cannot change which programs are accepted.
  passes = {
      {"specialize", Pass::Required,
       [this](Module &module) {
         specializedCount += specialize(module, diagnostics, shapeModels);
       }},
      {"remove-early-returns", Pass::Required, onEachFunction(removeEarlyReturns)},
      {"inline", Pass::Optimization,
       [this](Module &module) { inlinedCount += inlineCalls(module); }},
      {"canonicalize", Pass::Optimization, onEachFunction(canonicalize)},
      {"cse", Pass::Optimization, onEachFunction([](Function function) {
         eliminateCommonSubexpressions(function.getBody(), function.getContext());
       })},
  };
  lastToyPass = passes.back().name;

  PassOptions &options = passManager.options;
  commandLine.addFlag("--opt", options.optimizes, "Optimise at every level");
  commandLine.addList("--disable-pass", "PASS", options.disabled, "Leave out an optimisation");
  commandLine.addList("--print-after", "PASS", options.printAfter,
                      "Print the IR after a pass, on standard error");
  commandLine.addFlag("--mlir-print-ir-after-all", options.printsAfterAll,
                      "Print the IR after every pass");
  commandLine.addFlag("--verify-each", options.verifiesEach, "Run the verifier after every pass");
  inspector.addOptions(commandLine);
  describeToyPasses(inspector, shapeModels);
}

std::vector<Pass>::iterator Chapter4::findPass(StringRef name) {
  return llvm::find_if(passes, [&](const Pass &pass) { return pass.name == name; });
}

void Chapter4::insertPassBefore(StringRef next, Pass pass) {
  passes.insert(findPass(next), std::move(pass));
}

LogicalResult Chapter4::runToyPasses(Module &module) {
  return inspector.run({passes.data(), &*findPass(lastToyPass) + 1}, module);
}

/// Without -opt this shows the IR as the front end made it, but shapes are checked all the same.
LogicalResult Chapter4::emitToyIR(Module &module, raw_ostream &os) {
  if (inspector.hasSelection())
    return inspector.runSelection(passes, module, os);
  std::string generic;
  llvm::raw_string_ostream genericStream(generic);
  if (!passManager.options.optimizes)
    print(module, genericStream, getPrintedLocations());
  if (failed(runToyPasses(module)))
    return failure();
  if (passManager.options.optimizes)
    print(module, os, getPrintedLocations());
  else
    os << generic;
  return success();
}

int Chapter4::run() {
  passManager.options.printedLocations = getPrintedLocations();
  llvm::SetVector<StringRef> all;
  llvm::SetVector<StringRef> optional;
  for (const Pass &pass : passes) {
    all.insert(pass.name);
    if (pass.role == Pass::Optimization)
      optional.insert(pass.name);
  }
  for (StringRef name : passManager.options.printAfter)
    if (!all.contains(name))
      return commandLine.refuse("unknown pass '" + name + "'; there are " + llvm::join(all, ", "));
  for (StringRef name : passManager.options.disabled)
    if (!optional.contains(name))
      return commandLine.refuse("'" + name + "' is not an optimisation; there are " +
                                llvm::join(optional, ", "));
  if (inspector.hasSelection() && !pagePath.empty())
    return commandLine.refuse("--explore shows the whole pipeline, and takes no --passes");
  std::optional<int> status =
      inspector.start(passes, actionName, bool(interactiveMode), commandLine);
  return status ? *status : Chapter3::run();
}

void Chapter4::printStatistics(raw_ostream &os) {
  Chapter3::printStatistics(os);
  os << "clones made by specialisation: " << specializedCount << "\n"
     << "clones made by inlining: " << inlinedCount << "\n";
}

} // namespace toy
