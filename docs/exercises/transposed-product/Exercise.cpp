// Exercise: write a rewrite pattern that saves a transpose.
//
//   transpose(a) @ transpose(b)   becomes   transpose(b @ a)
//
// Apply it only if nothing but this product uses either transpose, or it would save none. The
// patterns in ch4/passes/Canonicalize.cpp show how to match, how to decline, and how to replace.
#include "docs/exercises/Exercise.h"

#include "ch2/dialect/Ops.h"
#include "ch4/Chapter4.h"
#include "ch4/rewrite/RewritePattern.h"
#include "ch4/tools/Tools4.h"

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
  Pipeline getPipeline() override {
    Pass added{"transposed-product", Pass::Optimization, "Applies the pattern of this exercise",
               onEachFunction(applyMyPattern)};
    return insertBefore("canonicalize", added, Chapter4::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools4>(argc, argv); }
