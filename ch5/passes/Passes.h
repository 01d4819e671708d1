// The passes between lowering and the final loops, in the order that they run.
#pragma once

#include "ch2/ir/Function.h"
#include "ch5/schedule/Machine.h"

namespace toy {

/// Computes elements where they are read, so that the tensors in between never exist.
void fuse(Function function);

/// Lets a generate write over an input that it is the last to read.
void reuseInputs(Function function);

/// Gives every tensor a buffer with one owner, and frees it after its last use.
void ownBuffers(Module &module);

/// Moves small buffers that never change hands from the heap to the stack.
void promoteToStack(Function function);

// These six are in ch5/schedule.

/// Marks the nests that have work enough for several threads.
void parallelize(Function function);

/// Puts one loop over rows around neighbouring nests that each keep to their own row.
void fuseRows(Function function, const Machine &machine);

/// Replaces the updates that read a matrix transposed by loops over tiles.
void tileTransposes(Function function, const Machine &machine);

/// Replaces large reductions by loops that take several rows at once.
void jamRows(Function function);

/// Replaces matrix products by packing and a tile of vector registers.
void packProducts(Function function, const Machine &machine);

/// Replaces the nests that are left by plain loops.
void schedule(Function function);

/// Gives loop nests functions of their own, and shares those that are equal.
void outlineNests(Module &module);

/// Whether the user of a tensor or buffer takes it over, instead of only looking at it.
bool isConsumed(const OpOperand &use);

/// A literal cannot be written to. Nor should an argument be, unless the function takes it over
/// anyway: a caller that still needs it would have to make a copy.
bool isWritable(Value tensor);

/// Marks an argument that its function takes over, and must free or pass on.
constexpr StringLiteral OwnedAttr = "toy.owned";
/// Marks a function that is one loop nest: it neither allocates nor fails.
constexpr StringLiteral NestAttr = "toy.nest";
/// Marks a loop of the program's own that has been moved into a nest, and may not end soon.
constexpr StringLiteral SourceLoopAttr = "toy.source_loop";
/// Marks a buffer argument that no other argument overlaps, where either is written.
constexpr StringLiteral NoAliasAttr = "llvm.noalias";

} // namespace toy
