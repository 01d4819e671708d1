// Adds -emit=dot, and shows the IR as the front end or the reader made it.
#include "ch2/tools/Tools2.h"

#include "ch2/tools/ListingPrinter.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

Tools2::Tools2(Chapter2 &compiler) : Tools1(compiler), compiler(compiler) {
  auto emitDot = [&compiler](Module &module, raw_ostream &os) {
    if (failed(compiler.runToyPasses(module)))
      return failure();
    printDot(module, os);
    return success();
  };
  compiler.addModuleAction("dot", "Each function's data flow, for Graphviz", emitDot);
}

LogicalResult Tools2::addStages(explore::Page &page) {
  if (!compiler.isInputIR() && failed(Tools1::addStages(page)))
    return failure();
  // The page shows the IR's own text, so that is where its errors belong.
  llvm::SaveAndRestore follows(compiler.followsLocations, false);
  Module module(compiler.context);
  return failed(compiler.loadModule(module)) ? failure() : addModuleStages(module, page);
}

LogicalResult Tools2::addModuleStages(Module &module, explore::Page &page) {
  page.stages.push_back({"Toy IR", "Operations on whole tensors, before any pass has run.", "mlir",
                         printListing(module, page)});
  return success();
}

} // namespace toy
