// What a GPU has room for. Work that needs more stays on the host, and means the same there.
#pragma once

#include "ch2/ir/Operation.h"

#include <map>

namespace toy {

/// For each element count, the most buffers of that size that are live at once in `block`.
using BufferCounts = std::map<int64_t, int64_t>;
BufferCounts countPeakBuffers(Block &block);

/// Why a nest or a launch loop cannot become a kernel. Null if it can.
const char *explainMisfit(Operation &op);

} // namespace toy
