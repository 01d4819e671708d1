// Each return has destroyed all the variables that it leaves, so many variables and many returns
// multiply. Wherever returns are merged, so are the destructor calls that they have in common.
#include "ch2/dialect/Ops.h"
#include "ch3/StructOps.h"
#include "ch4/passes/Exits.h"

namespace toy {

using Calls = SmallVector<Operation *>;

static bool isDestruction(Operation &op) {
  return op.is(ops::GenericCall) && op.getNumOperands() == 1 && op.getNumResults() == 0 &&
         op.get(attr::Callee).starts_with("~");
}

/// These cannot fail, so nobody can tell if a call moves past them.
static bool isSilent(Operation &op) {
  return op.is(ops::Constant) || op.is(ops::Cast) || op.is(ops::StructAccess) ||
         op.is(ops::StructMake);
}

/// The calls just before a terminator, last first.
static Calls getLastDestructions(Operation *exit) {
  Calls calls;
  for (Operation &op : llvm::drop_begin(llvm::reverse(*exit->getBlock()))) {
    if (isDestruction(op))
      calls.push_back(&op);
    else if (!isSilent(op))
      break;
  }
  return calls;
}

/// For each variable that all the exits end by destroying, last first, the call of each exit.
static SmallVector<Calls> findTwins(ArrayRef<Operation *> exits) {
  SmallVector<Calls> ofExit = llvm::map_to_vector(exits, getLastDestructions);
  SmallVector<Calls> allTwins;
  for (auto [i, first] : llvm::enumerate(ofExit.front())) {
    Calls twins;
    for (const Calls &calls : ofExit) {
      if (i >= calls.size() || calls[i]->getLoc() != first->getLoc() ||
          calls[i]->getAttrs() != first->getAttrs())
        return allTwins;
      twins.push_back(calls[i]);
    }
    allTwins.push_back(twins);
  }
  return allTwins;
}

/// The same value from outside `holder`, or the same field of one.
static bool areSameOutside(Value a, Value b, Operation &holder) {
  Operation *left = getDefiningOp(a, ops::StructAccess);
  Operation *right = getDefiningOp(b, ops::StructAccess);
  if (left && right)
    return left->getAttrs() == right->getAttrs() &&
           areSameOutside(left->getOperand(), right->getOperand(), holder);
  return a == b && !isDefinedInside(a, holder);
}

static bool isUnchangedIn(Operation &holder, const Calls &twins) {
  return llvm::all_of(twins, [&](Operation *call) {
    return areSameOutside(call->getOperand(), twins.front()->getOperand(), holder);
  });
}

/// Moves the operations that read a field out of `holder`.
static void hoistField(Value field, Operation &holder, Rewriter &rewriter) {
  if (!isDefinedInside(field, holder))
    return;
  hoistField(field.getDefiningOp()->getOperand(), holder, rewriter);
  rewriter.setInsertionPoint(holder);
  rewriter.insert(field.getDefiningOp());
}

/// Erases a call, and the operations that read its field.
static void eraseWithField(Operation &op, Rewriter &rewriter) {
  Operation *access = getDefiningOp(op.getOperand(), ops::StructAccess);
  rewriter.eraseOp(op);
  if (access && !access->getResult().hasUses())
    eraseWithField(*access, rewriter);
}

/// One call just after `holder` does for all the twins.
static void sinkTwins(const Calls &twins, Operation &holder, Rewriter &rewriter) {
  Operation *kept = twins.front();
  hoistField(kept->getOperand(), holder, rewriter);
  rewriter.setInsertionPointAfter(holder);
  rewriter.insert(kept);
  for (Operation *twin : llvm::drop_begin(twins))
    eraseWithField(*twin, rewriter);
}

Calls sinkDestructions(Operation &holder, ArrayRef<Operation *> exits, Rewriter &rewriter) {
  Calls sunk;
  for (const Calls &twins : findTwins(exits)) {
    if (!isUnchangedIn(holder, twins))
      break;
    sinkTwins(twins, holder, rewriter);
    sunk.push_back(twins.front());
  }
  std::ranges::reverse(sunk);
  return sunk;
}

/// Has an `if` also yield what the twins destroy, and makes them destroy its result instead. Until
/// they are moved behind the `if`, that is not valid IR.
static Operation &yieldOperands(Operation &branch, ArrayRef<Calls> changed, Rewriter &rewriter) {
  SmallVector<Type> types;
  for (unsigned side : {0, 1}) {
    Operation &exit = branch.getBody(side).getTerminator();
    Values yielded = exit.getOperands();
    for (const Calls &twins : changed)
      yielded.push_back(twins[side]->getOperand());
    replaceTerminator(rewriter, exit, ops::Yield, yielded);
    types = getTypes(yielded);
  }
  Operation &wider = rewriter.rebuild(branch, branch.getOperands(), types);
  Values results = wider.getResults();
  rewriter.replaceOp(branch, ArrayRef(results).drop_back(changed.size()));
  for (auto [twins, result] : llvm::zip(changed, ArrayRef(results).take_back(changed.size())))
    rewriter.setOperand(twins.front()->getOpOperands()[0], result);
  return wider;
}

void mergeDestructions(Operation &branch, Rewriter &rewriter) {
  // A tensor that is yielded may have to be copied, which is not worth it to save a few calls.
  constexpr size_t ManyCalls = 8;
  Calls exits = {&branch.getBody(0).getTerminator(), &branch.getBody(1).getTerminator()};
  SmallVector<Calls> allTwins = findTwins(exits);
  if (allTwins.size() < ManyCalls) {
    sinkDestructions(branch, exits, rewriter);
    return;
  }
  SmallVector<Calls> changed = llvm::filter_to_vector(
      allTwins, [&](const Calls &twins) { return !isUnchangedIn(branch, twins); });
  Operation &wider = yieldOperands(branch, changed, rewriter);
  for (const Calls &twins : allTwins)
    sinkTwins(twins, wider, rewriter);
}

} // namespace toy
