// Optimising an operation takes about as long as running it ten thousand times unoptimised. So
// only the functions that do real work go through LLVM's optimiser.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

DenseSet<Function> findHotFunctions(Module &module);

} // namespace toy
