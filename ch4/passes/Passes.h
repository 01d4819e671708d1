// Chapter 4's passes, in the order that they run. Each is defined, and says what it does, at the
// end of its file.
#pragma once

#include "ch2/ir/CallGraph.h"
#include "ch4/passes/PassManager.h"
#include "ch4/rewrite/RewritePattern.h"

namespace toy {

Pass createSpecializePass(Diagnostics &diagnostics, size_t &cloneCount);
// --passes may run the last three on generic IR, so they cannot count on every shape being known.
Pass createRemoveEarlyReturnsPass();
Pass createInlinePass(size_t &cloneCount);
Pass createCanonicalizePass();
Pass createCSEPass();

// Two of `canonicalize`'s patterns, from SinkConcat.cpp.
LogicalResult sinkConcatPastElementwise(Operation &op, PatternRewriter &rewriter);
LogicalResult sinkConcatPastReduction(Operation &op, PatternRewriter &rewriter);

// What other passes use of these.

/// Why calls to `callee`, which has `size` operations, should stay calls, or null.
const char *findReasonToKeep(Function callee, size_t size, const CallGraph &graph);
/// Has these copies remember the call that they stand for, so that a run-time error can show it.
void rememberCall(Block::iterator begin, Block::iterator end, Location call, Context &context);
/// Copies the callee's body to just before the call, and gives what stands for its results.
Values inlineCall(Operation &call, Function callee, Rewriter &rewriter);

/// Says why the calls to a function should stay calls, or gives null. It need not say anything:
/// an empty reason keeps them too.
using InliningPolicy = function_ref<const char *(Function callee, const CallGraph &)>;
/// Replaces all other calls by copies of their callees. Returns how many.
size_t inlineCalls(Module &module, InliningPolicy findReason);

/// Erases the private functions that no public one can reach.
void eraseUnreachableFunctions(Module &module);

/// Rebuilds a loop or `if` without the values that it only hands through. Returns what stands
/// for each of its results.
Values dropUnchanged(Operation &op, Rewriter &rewriter);

/// Common subexpression elimination: a pure operation that repeats an earlier one reuses it.
void eliminateCommonSubexpressions(Block &block, Context &context);

} // namespace toy
