// What the two halves of `remove-early-returns` share.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/rewrite/Rewriter.h"

namespace toy {

/// `block` ends in a return. Makes that the only one in it.
void funnelReturns(Block &block, ArrayRef<Type> resultTypes, Context &context);

/// Leaves no break or continue, and no return inside a loop.
void removeJumpsFromLoops(Function function);

void replaceTerminator(Rewriter &rewriter, Operation &old, const OpDefinition &definition,
                       ArrayRef<Value> operands);
/// Values of the right types, which nothing will read.
Values createPlaceholders(Builder &builder, ArrayRef<Type> types);

} // namespace toy
