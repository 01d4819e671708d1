// When the root of a group takes a piece of one of its axes, how much must each other nest compute?
// That is found by going backwards from the root: a nest computes what the later ones read. Halide
// calls this bounds inference.
#pragma once

#include "ch5/schedule/Schedule.h"

#include "llvm/ADT/MapVector.h"

namespace toy {

/// Where the root takes the indices from `a` up to `b`, this takes, along its own `axis`, those
/// from `a + first` up to `b + last`.
struct Tie {
  /// How many indices two neighbouring pieces have in common.
  int64_t getOverlap() const { return last - first; }

  unsigned axis;
  int64_t first = 0;
  int64_t last = 0;
};

/// All that moves with one axis of the root.
struct Ties {
  SmallVector<Tie> nests;
  /// Nothing for a buffer that is touched in no such orderly way.
  llvm::MapVector<Value, std::optional<Tie>> buffers;
  /// Why the group cannot be taken piece by piece along that axis. Null if it can.
  const char *fault = nullptr;
};

/// Whether nothing outside the group needs a buffer. Then each box can have a small one of its own,
/// and fill it with all that it reads, even if a neighbour does some of the same work.
bool isTemporary(Value buffer, ArrayRef<Nest> group);

Ties inferTies(ArrayRef<Nest> group, unsigned axis, function_ref<bool(Value)> isTemporary);
Ties inferTies(ArrayRef<Nest> group, unsigned axis);

} // namespace toy
