// Questions about which elements a nest reads. Fusion, ownership and scheduling all turn on them.
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

/// The operations in a nest's region that read an element of a tensor or buffer.
SmallVector<Operation *> getReads(Block &body);

/// Whether no two points of the nest read the same element through `read`.
bool readsEachElementOnce(Operation &nest, Operation &read);

/// Whether each point of a generate or an update reads, from `tensor`, nothing that another point
/// would write if the result were put there.
bool canOverwrite(Operation &nest, Value tensor);

/// The buffers from which a point of the nest may read outside its own row: at a first index that
/// is not the point's own.
Values getBuffersReadAcrossRows(Operation &nest);

/// If stepping the region's last index jumps through memory in this read, but stepping another
/// index would not, gives that other one.
std::optional<unsigned> findTransposedAxis(Operation &read);
/// The same, for the first such read in the region.
std::optional<unsigned> findTransposedAxis(Block &body);

} // namespace toy
