// Ownership takes two steps. The first decides where each tensor lives, and adds the allocations,
// copies and frees. The second, here, rewrites the operations on tensors into those on buffers.
#pragma once

#include "ch5/dialect/LoopBuilder.h"

namespace toy {

/// For each operation that makes a tensor, in order, the buffer that it writes to.
using Destinations = std::vector<std::pair<Operation *, Value>>;

void writeIntoDestinations(const Destinations &destinations, LoopBuilder &builder);

/// Converts the types, the single elements, the constants and the run-time calls.
void convertToBuffers(Module &module);

} // namespace toy
