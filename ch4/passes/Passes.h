// The passes that follow specialisation. Only the first can count on every shape being known and
// right: --passes may run the others on generic IR.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

/// Leaves one toy.return in the function, at its end.
void removeEarlyReturns(Function function);

/// Replaces calls by copies of their callees, within a budget. Returns how many.
size_t inlineCalls(Module &module);

/// Erases the private functions that no public one can reach.
void eraseUnreachableFunctions(Module &module);

/// Applies the Toy dialect's rewrite patterns.
void canonicalize(Function function);

/// Common subexpression elimination: a pure operation that repeats an earlier one reuses it.
void eliminateCommonSubexpressions(Block &block, Context &context);

} // namespace toy
