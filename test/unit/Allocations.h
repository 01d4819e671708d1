// Counts calls to malloc and its relatives, in which every `new` and every container ends.
#pragma once

#include <cstddef>

namespace toy {

/// How many allocations this thread has made so far.
size_t getAllocationCount();

template <typename Work> size_t countAllocations(Work work) {
  size_t before = getAllocationCount();
  work();
  return getAllocationCount() - before;
}

} // namespace toy
