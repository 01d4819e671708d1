// Exercise: write a rewrite pattern that saves a transpose.
//
//   transpose(a) @ transpose(b)   becomes   transpose(b @ a)
//
// Apply it only if nothing but this product uses either transpose, or it would save none. The
// patterns in ch4/passes/Canonicalize.cpp show how to match, how to decline, and how to replace.
#include "ch2/dialect/Ops.h"
#include "ch4/Chapter4.h"
#include "ch4/rewrite/RewritePattern.h"

using namespace toy;

/// `op` is a toy.matmul.
static LogicalResult transposeAfterwards([[maybe_unused]] Operation &op,
                                         PatternRewriter &rewriter) {
  return rewriter.notifyMatchFailure("this pattern is not written yet");
}

static void applyMyPattern(Function function) {
  applyPatternsGreedily(function, {{"transposed-product", &ops::MatMul, transposeAfterwards}});
}

namespace {

class Exercise : public Chapter4 {
public:
  Exercise() {
    insertPassBefore("canonicalize",
                     {"transposed-product", Pass::Optimization, onEachFunction(applyMyPattern)});
  }
};

} // namespace

int main(int argc, char **argv) { return Exercise().main(argc, argv); }
