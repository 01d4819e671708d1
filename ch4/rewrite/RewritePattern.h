// Rewrite patterns: small local rules, and a driver that applies them until none fits.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/rewrite/Rewriter.h"

namespace toy {

class PatternRewriter : public Rewriter {
public:
  PatternRewriter(Context &context, StringRef rule, Operation &root)
      : Rewriter(context), rule(rule), root(root) {
    setInsertionPoint(root);
  }

  LogicalResult notifyMatchFailure(StringRef reason) {
    notifyDeclined(rule, root, reason);
    return failure();
  }

private:
  StringRef rule;
  Operation &root;
};

struct RewritePattern {
  StringRef name;
  const OpDefinition *root; // The kind of operation that it is tried on.
  /// Either replaces the operation, or changes nothing and says why. The rewriter is placed just
  /// before the operation.
  LogicalResult (*matchAndRewrite)(Operation &, PatternRewriter &);
};

/// Each pattern must make the IR simpler, or this would never end. Erases dead operations too.
void applyPatternsGreedily(Function function, ArrayRef<RewritePattern> patterns);

/// Erases the pure operations whose results nothing uses. Returns whether there were any.
bool eraseDeadOperations(Block &block, Rewriter &rewriter);

} // namespace toy
