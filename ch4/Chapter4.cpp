// Start here. Chapter 4 puts passes between the front end and the interpreter.
#include "ch4/Chapter4.h"

#include "ch2/text/Printer.h"
#include "ch4/grad/Grad.h"
#include "ch4/grad/Tape.h"
#include "ch4/passes/Exits.h"
#include "ch4/passes/Passes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace toy {

Chapter4::Chapter4() {
  chapter = 4;
  language.gradients = &gradients;
  addTapeType(dialect);
  addOps({&ops::Grad, &ops::StopGradient, &ops::Chain, &ops::ChainBoth, &ops::ChainOver,
          &ops::EmptyTape, &ops::Push, &ops::Pop, &ops::Undefined});
  addElementwiseDerivatives(derivatives);
  addTensorDerivatives(derivatives);
  addControlDerivatives(derivatives);

  PassOptions &options = passManager.options;
  commandLine.addFlag("--opt", options.optimizes, "Optimise at every level");
  commandLine.addList("--disable-pass", "PASS", options.disabled, "Leave out an optimisation");
  commandLine.addList("--print-after", "PASS[:FUNCTION]", options.printAfter,
                      "Print the IR, or one function, after a pass, on standard error");
  commandLine.addFlag("--mlir-print-ir-after-all", options.printsAfterAll,
                      "Print the IR after every pass");
  commandLine.addFlag("--verify-each", options.verifiesEach, "Run the verifier after every pass");
}

Pipeline Chapter4::getPipeline() {
  // Specialisation comes first, so that -opt cannot change which programs are accepted.
  return {
      createSpecializePass(diagnostics, specializedCount),
      createRemoveEarlyReturnsPass(),
      createGradPass(derivatives, diagnostics),
      createInlinePass(inlinedCount),
      createCanonicalizePass(),
      createCSEPass(),
  };
}

LogicalResult Chapter4::runPasses(Module &module) { return passManager.run(getPipeline(), module); }

LogicalResult Chapter4::runToyPasses(Module &module) {
  Pipeline passes = getPipeline();
  auto converts = [](const Pass &pass) { return pass.place == Pass::Converts; };
  return passManager.run(ArrayRef(passes).take_until(converts), module);
}

/// Without -opt this shows the IR as the front end made it, but shapes are checked all the same.
LogicalResult Chapter4::emitToyIR(Module &module, raw_ostream &os) {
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
  for (const Pass &pass : getPipeline()) {
    all.insert(pass.name);
    if (pass.role == Pass::Optimization)
      optional.insert(pass.name);
  }
  for (StringRef request : passManager.options.printAfter)
    if (StringRef name = request.split(':').first; !all.contains(name))
      return commandLine.refuse("unknown pass '" + name + "'; there are " + llvm::join(all, ", "));
  for (StringRef name : passManager.options.disabled)
    if (!optional.contains(name))
      return commandLine.refuse("'" + name + "' is not an optimisation; there are " +
                                llvm::join(optional, ", "));
  return Chapter3::run();
}

void Chapter4::printStatistics(raw_ostream &os) {
  Chapter3::printStatistics(os);
  os << "clones made by specialisation: " << specializedCount << "\n"
     << "clones made by inlining: " << inlinedCount << "\n";
}

} // namespace toy
