// Decides which side runs each nest, launch, scatter and copy. It changes nothing.
#pragma once

#include "ch2/ir/Function.h"

#include "llvm/ADT/MapVector.h"

namespace toy {

/// Where an operation runs, or where the newest copy of a buffer probably is. `Either` is settled
/// while the program runs.
enum class Place : uint8_t { Host, Either, Device };

struct Decision {
  Place place;
  std::string whyHost;
};

/// For one function, in order. What is not here stays on the host, and needs no reason.
using Placement = llvm::MapVector<Operation *, Decision>;

/// Callees come before their callers in `functions`.
DenseMap<Function, Placement> choosePlaces(ArrayRef<Function> functions, int64_t threshold,
                                           size_t threadMemory);

} // namespace toy
