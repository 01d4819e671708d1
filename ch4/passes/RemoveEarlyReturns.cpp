// Turns `if c { return a; } rest; return b;` into `return if c { a } else { rest; b };`.
//
// The rest of a block moves into the one branch that can reach it. If both can, the `if` yields a
// flag and a result instead of returning, and a simple `if flag { return result; }` follows it.
// Nothing but a terminator is ever copied, so the function cannot blow up.
#include "ch2/dialect/Ops.h"
#include "ch3/StructOps.h"
#include "ch4/passes/Passes.h"
#include "ch4/rewrite/Rewriter.h"

namespace toy {
namespace {

class ReturnRemover {
public:
  /// For the returns in a block, none of which may stand in a loop.
  ReturnRemover(Block &block, Context &context) : rewriter(context) {
    block.walk([&](Operation &op) {
      if (op.is(ops::Return))
        for (Operation *parent = op.getParentOp();
             parent != block.getParentOp() && mayReturn.insert(parent).second;)
          parent = parent->getParentOp();
    });
  }

  void funnel(Block &block, ArrayRef<Type> resultTypes);

private:
  void moveRestInto(Operation &branch, ArrayRef<Block *> sides);
  Operation &yieldFromSides(Operation &branch, ArrayRef<Type> types);
  Operation &splitWithFlag(Operation &branch, ArrayRef<Type> resultTypes);

  void mergeLastCalls(Operation &branch);
  Operation *getLastCall(Block &side);
  Value readAgain(Value field);

  Rewriter rewriter;
  DenseSet<Operation *> mayReturn; // The `if`s that hold a return.
};

/// The regions of an `if` that go on to what follows it.
SmallVector<Block *, 2> getFallingSides(Operation &branch) {
  SmallVector<Block *, 2> sides;
  for (Region &region : branch.getRegions())
    if (region.getBlock().getTerminator().is(ops::Yield))
      sides.push_back(&region.getBlock());
  return sides;
}

/// Going backwards, the rest of the block
/// has already shrunk to one `if` by the time it has to move.
void ReturnRemover::funnel(Block &block, ArrayRef<Type> resultTypes) {
  SmallVector<Operation *> branches;
  for (Operation &op : block)
    if (mayReturn.erase(&op))
      branches.push_back(&op);

  for (Operation *branch : llvm::reverse(branches)) {
    if (getFallingSides(*branch).size() == 2 && branch->getNext() != &block.getTerminator())
      branch = &splitWithFlag(*branch, resultTypes);
    moveRestInto(*branch, getFallingSides(*branch));
    Operation &joined = yieldFromSides(*branch, resultTypes);
    rewriter.setInsertionPointAfter(*branch);
    rewriter.create(ops::Return, joined.getResults());
    rewriter.eraseOp(*branch);
    mergeLastCalls(joined);
  }
}

/// The same value from outside, or the same field of one.
bool areSame(Value a, Value b) {
  Operation *left = getDefiningOp(a, ops::StructAccess);
  Operation *right = getDefiningOp(b, ops::StructAccess);
  return a == b || (left && right && left->getAttrs() == right->getAttrs() &&
                    areSame(left->getOperand(), right->getOperand()));
}

/// Erases the fields that the calls before it have left unused, and gives the call before those.
Operation *ReturnRemover::getLastCall(Block &side) {
  for (auto op = std::next(side.rbegin()); op != side.rend(); op = std::next(side.rbegin())) {
    if (!op->is(ops::StructAccess) || op->getResult().hasUses())
      return op->is(ops::GenericCall) && op->getNumOperands() == 1 && op->getNumResults() == 0
                 ? &*op
                 : nullptr;
    rewriter.eraseOp(*op);
  }
  return nullptr;
}

/// Each return has destroyed all the variables that it left. Those that both sides end with are
/// destroyed once, after the `if`. Or many variables and many returns would multiply.
void ReturnRemover::mergeLastCalls(Operation &branch) {
  for (;;) {
    Operation *kept = getLastCall(branch.getBody(0));
    Operation *twin = getLastCall(branch.getBody(1));
    if (!kept || !twin || kept->getLoc() != twin->getLoc() ||
        kept->getAttrs() != twin->getAttrs() || !areSame(kept->getOperand(), twin->getOperand()))
      return;
    rewriter.eraseOp(*twin);
    rewriter.setInsertionPointAfter(branch);
    rewriter.setOperand(kept->getOpOperands()[0], readAgain(kept->getOperand()));
    rewriter.insert(kept);
  }
}

Value ReturnRemover::readAgain(Value field) {
  Operation *access = field.getDefiningOp();
  if (!access || !access->is(ops::StructAccess))
    return field;
  return rewriter.createValue(ops::StructAccess, readAgain(access->getOperand()), field.getType(),
                              access->getAttrs());
}

/// Afterwards both sides of the `if` end in a return, and nothing follows it.
void ReturnRemover::moveRestInto(Operation &branch, ArrayRef<Block *> sides) {
  Operation &exit = branch.getBlock()->getTerminator();
  for (Block *side : sides) {
    Operation &yield = side->getTerminator();
    rewriter.setInsertionPoint(yield);
    while (branch.getNext() != &exit)
      rewriter.insert(branch.getNext());
    rewriter.setLoc(exit.getLoc());
    rewriter.create(ops::Return, exit.getOperands());

    // Inside a side, the results of the `if` are whatever that side yielded.
    for (auto [result, yielded] : llvm::zip(branch.getResults(), yield.getOperands()))
      for (OpOperand *use : result.getUses())
        if (use->getOwner() != &exit)
          rewriter.setOperand(*use, yielded);
    rewriter.eraseOp(yield);
  }
  rewriter.eraseOp(exit);
}

/// Both sides end in a return. Builds an `if` whose sides yield those values instead.
Operation &ReturnRemover::yieldFromSides(Operation &branch, ArrayRef<Type> types) {
  for (Region &region : branch.getRegions()) {
    funnel(region.getBlock(), types);
    Operation &exit = region.getBlock().getTerminator();
    replaceTerminator(rewriter, exit, ops::Yield, exit.getOperands());
  }
  return rewriter.rebuild(branch, branch.getOperands(), types);
}

/// Makes every way out of `branch` give (its results, a flag, the function's results), with
/// placeholders for those that it does not have. Returns the `if` that then tests the flag.
Operation &ReturnRemover::splitWithFlag(Operation &branch, ArrayRef<Type> resultTypes) {
  SmallVector<Type> ownTypes = getTypes(branch.getResults());
  rewriter.setInsertionPoint(branch);
  Values noResults = createPlaceholders(rewriter, ownTypes);
  Values notReturning = {createScalar(rewriter, 0)};
  notReturning.append(createPlaceholders(rewriter, resultTypes));
  noResults.push_back(createScalar(rewriter, 1));

  branch.walk([&](Operation &op) {
    if (op.is(ops::Return))
      replaceTerminator(rewriter, op, ops::Return, concatenate(noResults, op.getOperands()));
    else if (op.is(ops::Yield) && op.getParentOp() == &branch)
      replaceTerminator(rewriter, op, ops::Return, concatenate(op.getOperands(), notReturning));
  });
  SmallVector<Type> types = ownTypes;
  types.append(getTypes(notReturning));
  Operation &flagged = yieldFromSides(branch, types);
  Values results = flagged.getResults();
  rewriter.replaceOp(branch, ArrayRef(results).take_front(ownTypes.size()));

  rewriter.setInsertionPointAfter(flagged);
  Operation &test = rewriter.create(ops::If, results[ownTypes.size()]);
  rewriter.setInsertionPointToEnd(test.getRegion(0).emplaceBlock());
  rewriter.create(ops::Return, ArrayRef(results).take_back(resultTypes.size()));
  rewriter.setInsertionPointToEnd(test.getRegion(1).emplaceBlock());
  rewriter.create(ops::Yield);
  return test;
}

} // namespace

void funnelReturns(Block &block, ArrayRef<Type> resultTypes, Context &context) {
  ReturnRemover(block, context).funnel(block, resultTypes);
}

static void removeEarlyReturns(Function function) {
  removeJumpsFromLoops(function);
  funnelReturns(function.getBody(), function.getType().getResults(), function.getContext());
}

Pass createRemoveEarlyReturnsPass() {
  return {"remove-early-returns", Pass::Required, "Leaves each function one `return`, at its end",
          onEachFunction(removeEarlyReturns)};
}

} // namespace toy
