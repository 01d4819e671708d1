// The greedy driver. It sweeps forwards, so that an operation meets operands that are already
// simple; it erases backwards, so that a whole dead chain goes at once.
#include "ch4/rewrite/RewritePattern.h"

#include "ch2/dialect/Ops.h"

namespace toy {

/// Whether deleting `op` would change nothing but its results.
static bool isPure(Operation &op) {
  return op.hasTrait(Pure) && !mayFail(op) && llvm::all_of(op.getRegions(), [](Region &region) {
           return llvm::all_of(region.getBlock(), isPure);
         });
}

static bool isDead(Operation &op) {
  return !op.hasTrait(Terminator) &&
         llvm::none_of(op.getResults(), [](Value result) { return result.hasUses(); }) &&
         isPure(op);
}

bool eraseDeadOperations(Block &block, Rewriter &rewriter) {
  bool hasErased = false;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isDead(op)) {
      rewriter.setInsertionPoint(op);
      rewriter.eraseOp(op);
      hasErased = true;
      continue;
    }
    for (Region &region : op.getRegions())
      hasErased |= eraseDeadOperations(region.getBlock(), rewriter);
  }
  return hasErased;
}

static bool applyFirstMatch(Operation &op, ArrayRef<RewritePattern> patterns, Context &context) {
  Location loc = op.getLoc();
  for (const RewritePattern &pattern : patterns) {
    if (!op.is(*pattern.root))
      continue;
    PatternRewriter rewriter(context, pattern.name, op);
    if (succeeded(pattern.matchAndRewrite(op, rewriter))) {
      rewriter.notifyApplied(pattern.name, loc);
      return true;
    }
  }
  return false;
}

void applyPatternsGreedily(Function function, ArrayRef<RewritePattern> patterns) {
  Rewriter rewriter(function.getContext());
  for (bool hasChanged = !function.isDeclaration(); hasChanged;) {
    hasChanged = false;
    function.walk(
        [&](Operation &op) { hasChanged |= applyFirstMatch(op, patterns, function.getContext()); });
    if (eraseDeadOperations(function.getBody(), rewriter))
      rewriter.notifyApplied("erase-dead", rewriter.getLoc());
  }
}

} // namespace toy
