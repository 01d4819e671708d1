// Walks in order with a table of the pure operations seen so far. What a region adds to the table
// leaves it with the region, so whatever is found there is sure to have run.
#include "ch4/passes/Passes.h"
#include "ch4/rewrite/RewritePattern.h"

namespace toy {
namespace {

/// Hashes and compares operations by what they compute.
struct SameComputation : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    llvm::hash_code hash =
        llvm::hash_combine(&op->getDefinition(), llvm::hash_combine_range(op->getOperands()));
    for (const NamedAttribute &entry : op->getAttrs())
      hash = llvm::hash_combine(hash, entry.value);
    return hash;
  }

  static bool isEqual(Operation *a, Operation *b) {
    auto isMarker = [](Operation *op) { return op == getEmptyKey() || op == getTombstoneKey(); };
    if (a == b || isMarker(a) || isMarker(b))
      return a == b;
    return a->is(b->getDefinition()) && a->getOperands() == b->getOperands() &&
           a->getAttrs() == b->getAttrs() && getTypes(a->getResults()) == getTypes(b->getResults());
  }
};

using KnownOperations = DenseSet<Operation *, SameComputation>;

void simplifyBlock(Block &block, KnownOperations &known, Rewriter &rewriter) {
  SmallVector<Operation *> added;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    for (Region &region : op.getRegions())
      simplifyBlock(region.getBlock(), known, rewriter);
    if (!op.hasTrait(Pure) || op.hasTrait(Terminator) || op.hasTrait(Allocates) ||
        !op.getRegions().empty())
      continue;
    auto [earlier, isNew] = known.insert(&op);
    if (isNew) {
      added.push_back(&op);
      continue;
    }
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, (*earlier)->getResults());
    rewriter.notifyApplied("cse", rewriter.getLoc());
  }
  for (Operation *op : added)
    known.erase(op);
}

} // namespace

void eliminateCommonSubexpressions(Block &block, Context &context) {
  Rewriter rewriter(context);
  KnownOperations known;
  simplifyBlock(block, known, rewriter);
  if (eraseDeadOperations(block, rewriter))
    rewriter.notifyApplied("erase-dead", rewriter.getLoc());
}

Pass createCSEPass() {
  return {"cse", Pass::Optimization, "Reuses the result of an equal, earlier operation",
          onEachFunction([](Function function) {
            eliminateCommonSubexpressions(function.getBody(), function.getContext());
          }),
          Pass::Anywhere};
}

} // namespace toy
