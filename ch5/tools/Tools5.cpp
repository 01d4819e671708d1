// Adds this chapter's handlers, remarkers and stage to the tools.
#include "ch5/tools/Tools5.h"

#include "ch2/tools/ListingPrinter.h"

namespace toy {

Tools5::Tools5(Chapter5 &compiler) : Tools4(compiler) {
  addNestHandlers(compiler.handlers);
  trialSetups.emplace_back(setUpLoopTrial);
}

void Tools5::addRemarkers(Remarkers &remarkers, Remarks &remarks) {
  Tools4::addRemarkers(remarkers, remarks);
  remarkers.push_back(createTensorRemarker(remarks));
  remarkers.push_back(createScheduleRemarker(remarks));
}

LogicalResult Tools5::addModuleStages(Module &module, explore::Page &page) {
  ScheduleRecorder schedules(page);
  Attachment attachment(module.getContext(), schedules);
  if (failed(Tools4::addModuleStages(module, page)))
    return failure();
  page.stages.push_back({"Loops",
                         "Loops over buffers, as the last pass left them, numbered afresh.", "mlir",
                         printListing(module, page)});
  return success();
}

} // namespace toy
