// The passes between lowering and the final loops, in the order that they run.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/passes/PassManager.h"
#include "ch5/dialect/LoopBuilder.h"
#include "ch5/recipes/Machine.h"

namespace toy {

Pass createFusePass();
Pass createReuseInputsPass();
Pass createOwnBuffersPass();
Pass createPassViewsPass();
Pass createPromoteToStackPass();
Pass createVersionLoopsPass();
// The recipes, in ch5/recipes, only choose schedules.
Pass createPackProductsPass(const Machine &machine);
Pass createJamRowsPass(const Machine &machine);
Pass createTilePass(const Machine &machine);
Pass createVectorizePass(const Machine &machine);
Pass createFuseRowsPass(const Machine &machine);
Pass createInterleaveRowsPass(const Machine &machine);
Pass createParallelizePass();
Pass createSchedulePass();
Pass createOutlinePass();

/// What the `schedule` pass does to one function: it replaces each nest by its loops.
void schedule(Function function);

/// Takes the search for a fraction out of a loop's checks, and gives whether it found any. To
/// `risks` it adds the conditions under which that would be wrong. A counter that the loop carries
/// may become an `index`, and so may its result.
bool assumeWholeNumbers(Operation &loop, LoopBuilder &builder, Values &risks);

/// Whether the user of a tensor or buffer takes it over, instead of only looking at it.
bool isConsumed(const OpOperand &use);

/// Whether a nest writes so much of its destination that it is cheap to copy the rest.
bool coversMost(Nest update);
/// Copies that rest to `fresh`.
void copyBorder(LoopBuilder &builder, Nest update, Value fresh);

/// Marks an argument that its function takes over, and must free or pass on.
constexpr StringLiteral OwnedAttr = "toy.owned";
/// Marks a function that is one loop nest: it neither allocates nor fails.
constexpr StringLiteral NestAttr = "toy.nest";
/// Marks a loop of the program's own that has been moved into a nest, and may not end soon.
constexpr StringLiteral SourceLoopAttr = "toy.source_loop";
/// Marks a buffer argument that no other argument overlaps, where either is written.
constexpr StringLiteral NoAliasAttr = "llvm.noalias";

// Ownership takes two steps. The first decides where each tensor lives, and adds the allocations,
// copies and frees. The second, here, rewrites the operations on tensors into those on buffers.

/// For each operation that makes a tensor, in order, its new buffer. Null if it works in place.
using Destinations = std::vector<std::pair<Operation *, Value>>;

void writeIntoDestinations(const Destinations &destinations, LoopBuilder &builder);

/// Converts the types, the single elements, the constants and the run-time calls.
void convertToBuffers(Module &module);

} // namespace toy
