// Chapter 4's part of --explore: the passes, this chapter's and those that later ones append.
#include "ch4/Chapter4.h"
#include "ch4/explore/Recorder.h"

namespace toy {

LogicalResult Chapter4::addModuleStages(Module &module, explore::Page &page) {
  if (failed(Chapter3::addModuleStages(module, page)))
    return failure();
  if (!passManager.options.optimizes)
    page.notes.emplace_back("Add -opt to see the optimisations, and their rewrites.");
  Recorder recorder(module, passManager, inspector.catalog, page);
  return runPasses(module);
}

} // namespace toy
