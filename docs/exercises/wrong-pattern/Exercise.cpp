// Exercise: a bug hunt. With these patterns, -opt changes what scores.toy prints.
//
// One of them is wrong. Let the compiler find it for you:
//
//   build/bin/toyc-wrong-pattern docs/exercises/wrong-pattern/scores.toy -opt --check-passes
//
// Then mend it. Every pattern, the guilty one too, must still apply where it is right.
#include "docs/exercises/Exercise.h"

#include "ch2/dialect/Ops.h"
#include "ch4/Chapter4.h"
#include "ch4/rewrite/RewritePattern.h"
#include "ch4/tools/Tools4.h"

using namespace toy;

/// Replaces `op` by a like operation, in which `value` is operand `i`.
static LogicalResult replaceOperand(Operation &op, unsigned i, Value value,
                                    const OpDefinition &definition, PatternRewriter &rewriter) {
  Values operands = op.getOperands();
  operands[i] = value;
  rewriter.replaceOp(op, rewriter.createValue(definition, operands, op.getResult().getType()));
  return success();
}

/// -(-x) -> x
static LogicalResult foldDoubleNegation(Operation &op, PatternRewriter &rewriter) {
  Operation *inner = getDefiningOp(op.getOperand(0), ops::Neg);
  if (!inner)
    return rewriter.notifyMatchFailure("the operand is not a negation");
  rewriter.replaceOp(op, inner->getOperand(0));
  return success();
}

/// x * 1 -> x
static LogicalResult foldTimesOne(Operation &op, PatternRewriter &rewriter) {
  if (getScalarConstant(op.getOperand(1)) != 1.0)
    return rewriter.notifyMatchFailure("the factor is not the scalar 1");
  rewriter.replaceOp(op, op.getOperand(0));
  return success();
}

/// x - (-y) -> x + y
static LogicalResult foldSubtractedNegation(Operation &op, PatternRewriter &rewriter) {
  Operation *inner = getDefiningOp(op.getOperand(1), ops::Neg);
  if (!inner)
    return rewriter.notifyMatchFailure("the right operand is not a negation");
  return replaceOperand(op, 1, inner->getOperand(0), ops::Add, rewriter);
}

/// sum(transpose(x)) -> sum(x), since Toy lets a sum add in any order.
static LogicalResult foldSumOfTranspose(Operation &op, PatternRewriter &rewriter) {
  Operation *inner = getDefiningOp(op.getOperand(0), ops::Transpose);
  if (!inner)
    return rewriter.notifyMatchFailure("the operand is not a transpose");
  return replaceOperand(op, 0, inner->getOperand(0), ops::Sum, rewriter);
}

/// abs(-x) -> abs(x)
static LogicalResult foldAbsOfNegation(Operation &op, PatternRewriter &rewriter) {
  Operation *inner = getDefiningOp(op.getOperand(0), ops::Neg);
  if (!inner)
    return rewriter.notifyMatchFailure("the operand is not a negation");
  return replaceOperand(op, 0, inner->getOperand(0), ops::Abs, rewriter);
}

/// floor(floor(x)) -> floor(x)
static LogicalResult foldDoubleFloor(Operation &op, PatternRewriter &rewriter) {
  if (!getDefiningOp(op.getOperand(0), ops::Floor))
    return rewriter.notifyMatchFailure("the operand is not a floor");
  rewriter.replaceOp(op, op.getOperand(0));
  return success();
}

static void simplify(Function function) {
  applyPatternsGreedily(function, {{"double-negation", &ops::Neg, foldDoubleNegation},
                                   {"times-one", &ops::Mul, foldTimesOne},
                                   {"subtracted-negation", &ops::Sub, foldSubtractedNegation},
                                   {"sum-of-transpose", &ops::Sum, foldSumOfTranspose},
                                   {"abs-of-negation", &ops::Abs, foldAbsOfNegation},
                                   {"double-floor", &ops::Floor, foldDoubleFloor}});
}

namespace {

class Exercise : public Chapter4 {
public:
  Pipeline getPipeline() override {
    Pass added{"simplify", Pass::Optimization, "Applies the rules of this exercise",
               onEachFunction(simplify)};
    return insertBefore("canonicalize", added, Chapter4::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools4>(argc, argv); }
