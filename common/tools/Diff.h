// The difference between two listings, which is all that the page keeps of a pass or a rewrite.
#pragma once

#include "common/LLVM.h"

namespace toy::explore {

/// A line's number in the page's table. Equal lines have equal numbers.
using LineId = uint32_t;
using Listing = std::vector<LineId>;

/// Replaces `removed` lines, from line `start` of the old listing.
struct Edit {
  size_t start;
  size_t removed;
  Listing added;
};

/// In order, and never touching one another.
using Diff = std::vector<Edit>;

Diff computeDiff(ArrayRef<LineId> before, ArrayRef<LineId> after);

} // namespace toy::explore
