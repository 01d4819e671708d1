// Turns `if c { return a; } rest; return b;` into `return if c { a } else { rest; b };`.
//
// The rest of a block moves into the one branch that can reach it. If both can, the `if` yields a
// flag and a result instead of returning, and a simple `if flag { return result; }` follows it.
// Nothing but a terminator is ever copied, so the function cannot blow up.
#include "ch2/dialect/Ops.h"
#include "ch4/passes/Exits.h"
#include "ch4/passes/Passes.h"

#include "llvm/ADT/SetVector.h"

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
  Operation &splitWithFlag(Operation &branch);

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

SmallVector<Operation *> getReturns(Operation &branch) {
  SmallVector<Operation *> returns;
  branch.walk([&](Operation &op) {
    if (op.is(ops::Return))
      returns.push_back(&op);
  });
  return returns;
}

/// Whether anything that is made from `value` may leave a block. If not, it is only looked at.
bool mayBePassedOn(Value value) {
  constexpr size_t MaxFollowed = 100;
  llvm::SmallSetVector<Value, 8> made;
  made.insert(value);
  for (size_t i = 0; i < made.size(); ++i)
    for (OpOperand *use : made[i].getUses()) {
      if (use->getOwner()->hasTrait(Terminator) || made.size() > MaxFollowed)
        return true;
      made.insert_range(use->getOwner()->getResults());
    }
  return false;
}

/// Going backwards, the rest of the block has already shrunk to one `if` when it has to move.
void ReturnRemover::funnel(Block &block, ArrayRef<Type> resultTypes) {
  SmallVector<Operation *> branches;
  for (Operation &op : block)
    if (mayReturn.erase(&op))
      branches.push_back(&op);

  for (Operation *branch : llvm::reverse(branches)) {
    if (getFallingSides(*branch).size() == 2 && branch->getNext() != &block.getTerminator())
      branch = &splitWithFlag(*branch);
    moveRestInto(*branch, getFallingSides(*branch));
    Operation &joined = yieldFromSides(*branch, resultTypes);
    rewriter.setInsertionPointAfter(*branch);
    rewriter.create(ops::Return, joined.getResults());
    rewriter.eraseOp(*branch);
    mergeDestructions(joined, rewriter);
  }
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
Operation &ReturnRemover::splitWithFlag(Operation &branch) {
  SmallVector<Operation *> returns = getReturns(branch);
  EarlyReturns early(branch, returns, rewriter);
  rewriter.setInsertionPoint(branch);
  size_t flag = branch.getNumResults();
  Values notReturning = {createScalar(rewriter, 0)};
  SmallVector<Type> types = getTypes(concatenate(branch.getResults(), notReturning));
  // A gradient would take the returned value to depend on whatever else has its place.
  auto countsAnyway = [&](Value, size_t place) { return mayBePassedOn(branch.getResult(place)); };
  SmallVector<size_t> places =
      choosePlaces(early.getHandedOut(*returns.front()), flag, types, countsAnyway);
  notReturning.append(createPlaceholders(rewriter, ArrayRef(types).drop_front(flag + 1)));
  Value returning = createScalar(rewriter, 1);

  for (Operation *exit : returns) {
    Values operands(types.size());
    operands[flag] = returning;
    rewriter.setInsertionPointToStart(*exit->getBlock());
    fillPlaces(rewriter, operands, types, places, early.getHandedOut(*exit));
    replaceTerminator(rewriter, *exit, ops::Return, operands);
  }
  for (Block *side : getFallingSides(branch)) {
    Operation &exit = side->getTerminator();
    replaceTerminator(rewriter, exit, ops::Return, concatenate(exit.getOperands(), notReturning));
  }
  Operation &flagged = yieldFromSides(branch, types);
  Values results = flagged.getResults();
  rewriter.replaceOp(branch, ArrayRef(results).take_front(flag));

  rewriter.setInsertionPointAfter(flagged);
  Values handedOut(llvm::map_range(places, [&](size_t place) { return results[place]; }));
  return *early.rebuild(rewriter, results[flag], handedOut).getParentOp();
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
