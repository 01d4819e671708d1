// What chapter 5 adds to --check-passes, --passes and --remarks.
#pragma once

#include "ch4/inspect/Inspector.h"

namespace toy {

void describeLoopPasses(Inspector &inspector);

/// Lets a trial run nests and loops.
void setUpLoopTrial(Trial &trial);

std::unique_ptr<Remarker> createTensorRemarker(Remarks &remarks);
std::unique_ptr<Remarker> createScheduleRemarker(Remarks &remarks);

} // namespace toy
