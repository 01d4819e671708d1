// A loop's body is like a function, of which `continue` is the `return`. So each way out of the
// body becomes a return of what the loop carries, and those are merged as any others are. A `break`
// also sets a flag that stops the loop. So does a real `return`, which then happens after the loop.
#include "ch2/dialect/Ops.h"
#include "ch3/StructOps.h"
#include "ch4/passes/Exits.h"

namespace toy {

namespace {
/// The last value that a loop carries, if it can stop early.
enum Flag : uint8_t { GoesOn, Breaks, Returns };
} // namespace

/// Puts the test of a `while` under an `if`, so that it does not run once the flag is set.
static void guardCondition(Block &test, Value flag, Rewriter &rewriter) {
  Operation &exit = test.getTerminator();
  rewriter.setInsertionPointToStart(test);
  Value stop = createScalar(rewriter, 0);
  Operation &branch = rewriter.create(ops::If, flag, stop.getType());
  rewriter.setInsertionPointToEnd(branch.getRegion(0).emplaceBlock());
  rewriter.create(ops::Yield, stop);
  rewriter.setInsertionPointToEnd(branch.getRegion(1).emplaceBlock());
  while (branch.getNext() != &exit)
    rewriter.insert(branch.getNext());
  rewriter.create(ops::Yield, createInferred(rewriter, ops::Truth, exit.getOperand()));
  replaceTerminator(rewriter, exit, ops::Condition,
                    concatenate(branch.getResult(), test.getArguments()));
}

static Values addArguments(Block &block, ArrayRef<Value> like) {
  return Values(
      llvm::map_range(like, [&](Value value) { return block.addArgument(value.getType()); }));
}

/// After a return nothing reads what the loop carries, so for each return this gives any values
/// that cost nothing: the old ones. But to keep a tensor that has since been updated would make the
/// update copy it, so there it gives null.
static DenseMap<Operation *, Values> chooseCarriedAtReturns(Operation &loop) {
  DenseMap<Operation *, Values> chosen;
  DenseSet<Value> mayBeUpdated;
  loop.walk([&](Operation &op) {
    if (op.is(ops::Return))
      for (Value old : getCarried(loop))
        chosen[&op].push_back(mayBeUpdated.contains(old) ? Value() : old);
    for (Value operand : op.getOperands())
      if (mayUpdate(op, operand))
        mayBeUpdated.insert(operand);
  });
  return chosen;
}

/// The tensor or struct of which `value` is an updated version, or else `value` itself.
static Value lookThroughUpdates(Value value) {
  while (getDefiningOp(value, ops::Update) || getDefiningOp(value, ops::StructInsert))
    value = value.getDefiningOp()->getOperand();
  return value;
}

/// Gives the return that now follows the loop, if one does.
static Operation *removeJumps(Operation &loop, SmallVector<Operation *> jumps, Rewriter &rewriter) {
  SmallVector<Operation *> returnOps =
      llvm::filter_to_vector(jumps, [](Operation *jump) { return jump->is(ops::Return); });
  EarlyReturns early(loop, returnOps, rewriter);

  bool returns = !returnOps.empty();
  bool stops = llvm::any_of(jumps, [](Operation *jump) { return !jump->is(ops::Continue); });
  size_t count = loop.getNumResults();
  SmallVector<Type> types = getTypes(loop.getResults());
  // In the place of any other tensor, a gradient would take the result to depend on that.
  auto isCarriedThere = [old = getCarried(loop)](Value result, size_t place) {
    return lookThroughUpdates(result) == old[place];
  };
  SmallVector<size_t> places = choosePlaces(returns ? early.getHandedOut(*returnOps[0]) : Values(),
                                            count, types, isCarriedThere);
  rewriter.setInsertionPoint(loop);
  Values extras = createPlaceholders(rewriter, ArrayRef(types).drop_front(count));
  if (stops)
    extras.push_back(createScalar(rewriter, GoesOn));

  Block &body = loop.getRegions().back().getBlock();
  DenseMap<Operation *, Values> carried = chooseCarriedAtReturns(loop);
  Values unchanged = addArguments(body, extras);
  jumps.push_back(&body.getTerminator());
  for (Operation *exit : jumps) {
    Values operands = concatenate(exit->is(ops::Return) ? carried[exit] : exit->getOperands(),
                                  ArrayRef(unchanged).drop_back(stops));
    rewriter.setInsertionPointToStart(*exit->getBlock());
    if (exit->is(ops::Return))
      fillPlaces(rewriter, operands, types, places, early.getHandedOut(*exit));
    rewriter.setInsertionPoint(*exit);
    Flag flag = exit->is(ops::Break) ? Breaks : GoesOn;
    if (stops)
      operands.push_back(createScalar(rewriter, exit->is(ops::Return) ? Returns : flag));
    replaceTerminator(rewriter, *exit, ops::Return, operands);
  }
  types = getTypes(concatenate(loop.getResults(), extras));
  funnelReturns(body, types, rewriter.getContext());
  replaceTerminator(rewriter, body.getTerminator(), ops::Yield, body.getTerminator().getOperands());
  if (!stops)
    return nullptr;

  if (loop.is(ops::While))
    guardCondition(loop.getBody(0), addArguments(loop.getBody(0), extras).back(), rewriter);
  Operation &stopping = rewriter.rebuild(loop, concatenate(loop.getOperands(), extras), types);
  if (loop.is(ops::For))
    stopping.setAttr(attr::Stops, UnitAttr::get(rewriter.getContext()));
  Values results = stopping.getResults();
  rewriter.replaceOp(loop, ArrayRef(results).drop_back(extras.size()));
  if (!returns)
    return nullptr;
  rewriter.setInsertionPointAfter(stopping);
  Value hasReturned =
      createInferred(rewriter, ops::Eq, {results.back(), createScalar(rewriter, Returns)});
  Values handedOut(llvm::map_range(places, [&](size_t place) { return results[place]; }));
  return &early.rebuild(rewriter, hasReturned, handedOut);
}

void removeJumpsFromLoops(Function function) {
  Rewriter rewriter(function.getContext());
  // A walk comes to a loop after all that it holds.
  std::vector<Operation *> loops;
  DenseMap<Operation *, SmallVector<Operation *>> jumps;
  function.walk([&](Operation &op) {
    if (op.is(ops::For) || op.is(ops::While))
      loops.push_back(&op);
    else if (isJump(op))
      jumps[getEnclosingLoop(op)].push_back(&op);
  });
  for (Operation *loop : loops)
    if (jumps.contains(loop))
      if (Operation *exit = removeJumps(*loop, jumps.at(loop), rewriter))
        jumps[getEnclosingLoop(*exit)].push_back(exit);
}

} // namespace toy
