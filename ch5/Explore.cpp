// Chapter 5's part of --explore: the loops that its passes end in.
#include "ch2/text/ListingPrinter.h"
#include "ch5/Chapter5.h"

namespace toy {

LogicalResult Chapter5::addModuleStages(Module &module, explore::Page &page) {
  if (failed(Chapter4::addModuleStages(module, page)))
    return failure();
  page.stages.push_back({"Loops",
                         "Loops over buffers, as the last pass left them, numbered afresh.", "mlir",
                         printListing(module, page)});
  return success();
}

} // namespace toy
