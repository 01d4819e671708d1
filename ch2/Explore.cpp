// Chapter 2's part of --explore: the IR, as the front end or the reader made it.
#include "ch2/Chapter2.h"
#include "ch2/text/ListingPrinter.h"

namespace toy {

LogicalResult Chapter2::addStages(explore::Page &page) {
  if (!isInputIR() && failed(Chapter1::addStages(page)))
    return failure();
  Module module(context);
  return failed(loadModule(module)) ? failure() : addModuleStages(module, page);
}

LogicalResult Chapter2::addModuleStages(Module &module, explore::Page &page) {
  page.stages.push_back({"Toy IR", "Operations on whole tensors, before any pass has run.", "mlir",
                         printListing(module, page)});
  return success();
}

} // namespace toy
