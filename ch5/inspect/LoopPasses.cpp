// What the inspector knows of chapter 5's passes.
#include "ch5/inspect/Inspect.h"

namespace toy {

void describeLoopPasses(Inspector &inspector) {
  PassCatalog &catalog = inspector.catalog;
  catalog["lower"] = {"Flattens structs, and turns tensor operations into loop nests",
                      PassInfo::Converts};
  catalog["fuse"] = {"Computes elements where they are read"};
  catalog["reuse-inputs"] = {"Lets element-wise work write over an input that is not needed again"};
  catalog["own-buffers"] = {
      "Gives each tensor a buffer with one owner, and places the copies and frees",
      PassInfo::Converts};
  catalog["promote-to-stack"] = {"Moves small buffers to the stack"};
  catalog["parallelize"] = {"Marks the nests that have work enough for several threads"};
  catalog["fuse-rows"] = {
      "Takes a few rows at a time through neighbouring nests, or through all turns of a loop"};
  catalog["tile"] = {"Reads transposed matrices tile by tile, and prefetches the next tile"};
  catalog["jam-rows"] = {
      "Takes four rows at once through a large reduction, or a product with a vector"};
  catalog["pack-products"] = {
      "Gives matrix products packed operands and a tile of vector registers"};
  catalog["schedule"] = {"Turns the nests that are left into plain loops", PassInfo::Converts};
  catalog["outline"] = {"Gives nests functions of their own, and shares equal ones",
                        PassInfo::Converts};
  inspector.trialSetups.emplace_back(setUpLoopTrial);
  inspector.remarkerFactories.emplace_back(createTensorRemarker);
  inspector.remarkerFactories.emplace_back(createScheduleRemarker);
}

} // namespace toy
