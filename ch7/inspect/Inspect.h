// What chapter 7 adds to --check-passes, --passes and --remarks.
#pragma once

#include "ch4/inspect/Inspector.h"

namespace toy {

/// `offloadThreshold` is read when the passes run.
void describeTargetPasses(Inspector &inspector, const int64_t &offloadThreshold);

std::unique_ptr<Remarker> createOffloadRemarker(Remarks &remarks, int64_t threshold);

/// Lets the interpreter run kernels before they are lowered, one thread after another.
void addKernelHandlers(Handlers &handlers);

} // namespace toy
