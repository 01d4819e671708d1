// A branch or a loop that assigns one field hands on the whole struct. Once the struct is taken
// apart, the other fields can go round it: then they need no copy, and no register.
#include "ch5/lower/Lowering.h"

namespace toy {

// What is handed on stands last in each list of arguments, operands and results.

static Values takeLast(ArrayRef<Value> list, size_t count) { return Values(list.take_back(count)); }

/// The members of `list` whose entry in `same` is null, and any that come before those.
static Values keepChanged(ArrayRef<Value> list, ArrayRef<Value> same) {
  Values kept(list.drop_back(same.size()));
  for (auto [value, original] : llvm::zip(list.take_back(same.size()), same))
    if (!original)
      kept.push_back(value);
  return kept;
}

/// For each result, the value from outside that it is sure to equal, or null.
static Values findUnchanged(Operation &op) {
  size_t count = op.getNumResults();
  bool isLoop = isSerialLoop(op);
  Values same = takeLast((isLoop ? op : op.getBody(0).getTerminator()).getOperands(), count);
  for (Region &region : op.getRegions()) {
    Block &block = region.getBlock();
    Values given = isLoop ? takeLast(block.getArguments(), count) : same;
    Values handedOn = takeLast(block.getTerminator().getOperands(), count);
    for (size_t i : llvm::seq(count))
      same[i] = given[i] == handedOn[i] ? same[i] : Value();
  }
  return same;
}

/// Gives the values that now have no uses.
static Values bypass(ArrayRef<Value> list, ArrayRef<Value> same, Rewriter &rewriter) {
  Values unused;
  for (auto [value, original] : llvm::zip(list.take_back(same.size()), same))
    if (original) {
      rewriter.replaceAllUsesWith(value, original);
      unused.push_back(value);
    }
  return unused;
}

static void dropUnchanged(Operation &op, Rewriter &rewriter) {
  Values same = findUnchanged(op);
  if (bypass(op.getResults(), same, rewriter).empty())
    return;
  bool isLoop = isSerialLoop(op);
  for (Region &region : op.getRegions()) {
    Block &block = region.getBlock();
    Operation &exit = block.getTerminator();
    rewriter.rebuild(exit, keepChanged(exit.getOperands(), same), {});
    rewriter.eraseOp(exit);
    if (isLoop)
      block.eraseUnusedArguments(bypass(block.getArguments(), same, rewriter));
  }
  Values results = keepChanged(op.getResults(), same);
  Operation &narrower = rewriter.rebuild(
      op, isLoop ? keepChanged(op.getOperands(), same) : op.getOperands(), getTypes(results));
  for (auto [result, replacement] : llvm::zip(results, narrower.getResults()))
    rewriter.replaceAllUsesWith(result, replacement);
  rewriter.eraseOp(op);
}

void dropUnchangedValues(Function function) {
  Rewriter rewriter(function.getContext());
  // A walk comes to a loop after the branches in it.
  function.walk([&](Operation &op) {
    if (op.is(scf::If) || isSerialLoop(op))
      dropUnchanged(op, rewriter);
  });
}

} // namespace toy
