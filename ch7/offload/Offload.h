// Moves work to the GPU. It runs just before chapter 5's scheduler, which gets what is left.
#pragma once

#include "ch2/ir/Function.h"
#include "ch2/ir/Operation.h"
#include "ch4/passes/PassManager.h"
#include "ch5/dialect/LoopBuilder.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace toy {

/// Turns every launch, and every nest of more than `threshold` points, into a kernel function, and
/// the calls that pass its arguments and launch it. Placement.cpp has the rules in full.
Pass createOffloadPass(int64_t threshold, size_t threadMemory);

/// If `loop` is a scatter, the nest that updates a window on each turn. See Scatter.cpp.
Operation *findScatteredNest(Operation &loop);
/// Leaves the host only the checks of a scatter's indices, so that the kernel cannot fail. Gives
/// the rest, as a loop over threads.
Operation &splitScatter(Operation &loop, LoopBuilder &builder);

/// Whether `op` is a nest with a `?` among its extents. See RunTimeSizes.cpp.
bool hasRunTimeExtents(Operation &op);
/// Replaces such a nest by a loop over threads.
Operation &spreadOverThreads(Nest nest, LoopBuilder &builder);
/// Replaces `op` by an `if` with a clone on each side. Gives the one that runs if the newest copy
/// of any of its buffers is on the device.
Operation &keepOnBothSides(Operation &op, LoopBuilder &builder);
/// A kernel's arguments are single words. So it takes a buffer with a `?` as a bare address, and
/// the sizes as further arguments, which this gives.
Values passSizesApart(Function kernel, ArrayRef<Value> arguments, LoopBuilder &host);

/// Tells the run-time library each time that host code touches a buffer of one of these types.
void insertCoherenceCalls(Function function, const DenseSet<Type> &deviceTypes);

/// Calls a function of the run-time library that takes one buffer.
Operation &callWithBuffer(LoopBuilder &builder, StringRef callee, Value buffer,
                          ArrayRef<Type> results = {});

// What a GPU has room for. Work that needs more stays on the host, and means the same there.

/// For each size in words, the most buffers of that size that are live at once in `block`.
using BufferCounts = std::map<int64_t, int64_t>;
BufferCounts countPeakBuffers(Block &block);

/// No GPU gives a thread more.
constexpr size_t MaxThreadMemory = size_t(512) << 10;

/// Why a nest or a launch loop cannot become a kernel, or nothing.
std::string explainMisfit(Operation &op, size_t threadMemory);

// Placement.cpp decides which side runs each nest, launch, scatter and copy. It changes nothing.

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
