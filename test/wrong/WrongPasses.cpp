// toyc, with `--add=RULE` to put in a pass of one plausible rule. All are wrong but the last two.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/grad/Reverser.h"
#include "ch4/rewrite/RewritePattern.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch7/Chapter7.h"
#include "ch7/tools/Tools7.h"

#include "docs/exercises/Exercise.h"

#include <cstdlib>

namespace toy {
namespace {

using R = PatternRewriter &;

LogicalResult replace(Operation &op, Value replacement, R rewriter) {
  rewriter.replaceOp(op, replacement);
  return success();
}

LogicalResult rebuild(Operation &op, const OpDefinition &definition, ArrayRef<Value> operands,
                      R rewriter) {
  rewriter.replaceOp(
      op, rewriter.rebuild(op, operands, getTypes(op.getResults()), &definition).getResults());
  return success();
}

LogicalResult erase(Operation &op, R rewriter) {
  rewriter.eraseOp(op);
  return success();
}

LogicalResult timesZero(Operation &op, R r) {
  if (getScalarConstant(op.getOperand(1)) != 0.0)
    return failure();
  auto type = op.getResult().getType().cast<TensorType>();
  return replace(op, createConstant(r, DenseElementsAttr::get(r.getContext(), type, 0.0)), r);
}

LogicalResult plusZero(Operation &op, R r) {
  return getScalarConstant(op.getOperand(1)) == 0.0 ? replace(op, op.getOperand(0), r) : failure();
}

LogicalResult reciprocal(Operation &op, R r) {
  std::optional<double> divisor = getScalarConstant(op.getOperand(1));
  return divisor ? rebuild(op, ops::Mul, {op.getOperand(0), createScalar(r, 1 / *divisor)}, r)
                 : failure();
}

/// It forgets to swap the two sides.
LogicalResult transposedProduct(Operation &op, R r) {
  Operation *product = getDefiningOp(op.getOperand(0), ops::MatMul);
  if (!product)
    return failure();
  Values sides;
  for (Value side : product->getOperands())
    sides.push_back(r.createValue(ops::Transpose, side, side.getType()));
  return rebuild(op, ops::MatMul, sides, r);
}

LogicalResult dropTranspose(Operation &op, R r) { return replace(op, op.getOperand(0), r); }

LogicalResult dropCheck(Operation &op, R r) {
  return op.getResult().hasUses() ? failure() : erase(op, r);
}

LogicalResult commute(Operation &op, R r) {
  return rebuild(op, ops::Add, {op.getOperand(1), op.getOperand(0)}, r);
}

LogicalResult lessOrEqual(Operation &op, R r) { return rebuild(op, ops::Le, op.getOperands(), r); }

LogicalResult giveUp(Operation &, R) { std::abort(); }

/// Reads what an update was given, as if nothing had been written to it since.
LogicalResult readPastWrite(Operation &op, R r) {
  Operation *write = getDefiningOp(op.getOperand(0), nest::Insert);
  return write ? rebuild(op, nest::Extract, concatenate(write->getOperand(0), op.getOperands(1)), r)
               : failure();
}

/// Writes a result over the buffer that its last read reads, whichever way it reads it.
LogicalResult alwaysInPlace(Operation &op, R r) {
  Operation *read = getDefiningOp(op.getBody().getTerminator().getOperand(0), memref::Load);
  Value destination = Nest(op).getDestination();
  if (!read || read->getOperand(0) == destination)
    return failure();
  r.create(memref::Copy, {read->getOperand(0), destination});
  r.setOperand(read->getOpOperands()[0], destination);
  return success();
}

LogicalResult freeEarly(Operation &op, R r) {
  Operation *allocation = getDefiningOp(op.getOperand(0), memref::Alloc);
  if (!allocation || allocation->getNext() == &op)
    return failure();
  r.setInsertionPointAfter(*allocation);
  r.insert(&op);
  return success();
}

LogicalResult oneMoreTurn(Operation &op, R r) {
  if (!getIntegerConstant(op.getOperand(1)))
    return failure();
  Value upper = op.getOperand(1);
  r.setOperand(op.getOpOperands()[1],
               r.createValue(arith::AddI, {upper, op.getOperand(2)}, upper.getType()));
  return success();
}

LogicalResult stepFromLower(Operation &op, R r) {
  if (op.getOperand(2) == op.getOperand(0))
    return failure();
  r.setOperand(op.getOpOperands()[2], op.getOperand(0));
  return success();
}

/// Takes a loop that only writes to its buffers for one whose turns are independent.
LogicalResult everyLoopParallel(Operation &op, R r) {
  if (op.getBody().getTerminator().getOperands() != op.getBody().getArguments(1))
    return failure();
  Operation &loop = r.create(scf::Parallel, ArrayRef<Value>(op.getOperands()).take_front(3));
  Block &body = loop.getRegion().emplaceBlock(op.getOperand(0).getType());
  r.setInsertionPointToEnd(body);
  cloneBlockInline(r, op.getBody(), concatenate(body.getArgument(0), op.getOperands(3)));
  r.create(scf::Reduce);
  r.replaceOp(op, op.getOperands(3));
  return success();
}

LogicalResult sumOfTranspose(Operation &op, R r) {
  Operation *transpose = getDefiningOp(op.getOperand(0), ops::Transpose);
  return transpose && op.getNumOperands() == 1 ? rebuild(op, ops::Sum, transpose->getOperand(0), r)
                                               : failure();
}

LogicalResult tanhOfNegation(Operation &op, R r) {
  Operation *negation = getDefiningOp(op.getOperand(0), ops::Neg);
  if (!negation)
    return failure();
  return rebuild(op, ops::Neg,
                 r.createValue(ops::Tanh, negation->getOperand(0), op.getResult().getType()), r);
}

struct Rule {
  StringRef before; // The pass that it goes in front of.
  RewritePattern pattern;
};

std::vector<Rule> getRules() {
  return {
      {"cse", {"times-zero", &ops::Mul, timesZero}},
      {"cse", {"plus-zero", &ops::Add, plusZero}},
      {"cse", {"reciprocal", &ops::Div, reciprocal}},
      {"cse", {"transposed-product", &ops::Transpose, transposedProduct}},
      {"cse", {"drop-transpose", &ops::Transpose, dropTranspose}},
      {"cse", {"drop-check", &ops::CheckIndex, dropCheck}},
      {"cse", {"drop-save", &ops::Save, erase}},
      {"cse", {"erase-used", &ops::Neg, erase}},
      {"cse", {"commute", &ops::Add, commute}},
      {"cse", {"less-or-equal", &ops::Lt, lessOrEqual}},
      {"cse", {"give-up", &ops::Neg, giveUp}},
      {"fuse", {"read-past-write", &nest::Extract, readPastWrite}},
      {"pack-products", {"always-in-place", &nest::ComputeInto, alwaysInPlace}},
      {"pack-products", {"free-early", &memref::Dealloc, freeEarly}},
      {"pack-products", {"never-free", &memref::Dealloc, erase}},
      {"outline", {"one-more-turn", &scf::For, oneMoreTurn}},
      {"outline", {"step-from-lower", &scf::For, stepFromLower}},
      {"outline", {"every-loop-parallel", &scf::For, everyLoopParallel}},
      {"cse", {"sum-of-transpose", &ops::Sum, sumOfTranspose}},
      {"cse", {"tanh-of-negation", &ops::Tanh, tanhOfNegation}},
  };
}

constexpr StringLiteral SilentSwap = "silent-swap";
constexpr StringLiteral LosingRead = "read-overwrites-adjoint";
constexpr StringLiteral MissingRule = "no-derivative-of-tanh";

/// A derivative rule that forgets what other reads of the same elements have added.
Value overwriteAdjoint(Step &s) {
  Value tensor = s.op.getOperand();
  SubscriptList subscripts = s.reverser.primals.recallSubscripts(s.op);
  Value sum = s.reverser.take(tensor);
  s.reverser.accumulate(tensor, s.builder.update(sum, s.builder.check(sum, subscripts), s.adjoint));
  return {};
}

bool isRule(StringRef name) {
  return name == SilentSwap || name == LosingRead || name == MissingRule ||
         llvm::any_of(getRules(), [&](const Rule &rule) { return rule.pattern.name == name; });
}

/// A pass that tells no observer what it does.
void swapSubtractions(Function function) {
  function.walk([](Operation &op) {
    if (!op.is(ops::Sub))
      return;
    Values operands = op.getOperands();
    op.getOpOperands()[0].set(operands[1]);
    op.getOpOperands()[1].set(operands[0]);
  });
}

class WrongCompiler : public Chapter7 {
public:
  WrongCompiler() { commandLine.addList("--add", "RULE", added, "Add a pass with this rule"); }

  Pipeline getPipeline() override {
    Pipeline passes = Chapter7::getPipeline();
    auto add = [&](StringRef next, std::function<void(Function)> run) {
      passes =
          insertBefore(next, {"extra", Pass::Required, "", onEachFunction(std::move(run))}, passes);
    };
    for (const Rule &rule : getRules())
      if (llvm::is_contained(added, rule.pattern.name))
        add(rule.before,
            [rule](Function function) { applyPatternsGreedily(function, rule.pattern); });
    if (llvm::is_contained(added, SilentSwap))
      add("cse", swapSubtractions);
    return passes;
  }

protected:
  int run() override {
    for (const std::string &name : added)
      if (!isRule(name))
        return commandLine.refuse("unknown rule '" + name + "'");
    if (llvm::is_contained(added, LosingRead))
      derivatives[&ops::Slice] = {overwriteAdjoint};
    if (llvm::is_contained(added, MissingRule))
      derivatives.erase(&ops::Tanh);
    return Chapter7::run();
  }

private:
  std::vector<std::string> added;
};

} // namespace
} // namespace toy

int main(int argc, char **argv) {
  return toy::runWithTools<toy::WrongCompiler, toy::Tools7>(argc, argv);
}
