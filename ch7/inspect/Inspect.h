// What chapter 7 adds to --check-passes, --passes and --remarks.
#pragma once

#include "ch4/inspect/Inspector.h"

namespace toy {

void describeTargetPasses(Inspector &inspector);

/// Lets the interpreter run kernels before they are lowered, one thread after another.
void addKernelHandlers(Handlers &handlers);

} // namespace toy
