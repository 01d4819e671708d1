// What a GPU has room for. Work that needs more stays on the host, and means the same there.
#pragma once

#include "ch2/ir/Operation.h"

#include <map>

namespace toy {

/// For each element count, the most buffers of that size that are live at once in `block`.
using BufferCounts = std::map<int64_t, int64_t>;
BufferCounts countPeakBuffers(Block &block);

/// No GPU gives a thread more.
constexpr size_t MaxThreadMemory = size_t(512) << 10;

/// Why a nest or a launch loop cannot become a kernel, or nothing.
std::string explainMisfit(Operation &op, size_t threadMemory);

} // namespace toy
