// Makes the program's own loops as fast as C's. A check in each turn keeps LLVM from using vectors.
// And `t[i] += x[k]` goes through memory in each turn, unless `x[k]` is never `t[i]`.
//
// The compiler often cannot prove such things, but the program can test them before the loop
// starts. An index that moves in equal steps is in range throughout if it is at both ends. So each
// innermost loop gets a second, fast version, and the first is kept for when the test fails.
#include "ch4/cloning/Cloning.h"
#include "ch4/rewrite/RewritePattern.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

namespace {

/// The branch that a check takes when its index is negative or wrong.
bool isCheck(Operation &op) {
  if (!op.is(scf::If))
    return false;
  Operation &first = *op.getBody().begin();
  return (op.getAttrs().get(attr::Unlikely) && !isSerialLoop(first)) || calls::isFailure(first);
}

/// Simplifies a loop, and builds before it the test of all that this has assumed.
class Simplifier {
public:
  Simplifier(LoopBuilder &b, Operation &loop) : b(b), loop(loop) {}

  /// Gives, for each element that it now keeps in a cell of its own, the cell and the place.
  SmallVector<Values> run();

  Values risks;              // If any of these holds, the simpler loop will not do.
  bool hasLostTests = false; // For a fraction. That may have taken no risk at all.

private:
  bool forwardBuffers();
  void hoistChecks();
  bool assumeFalse(Value condition);
  SmallVector<Values> promoteElements();
  Values promote(Operation &store, llvm::SetVector<Operation *> &otherStores);
  Value mayMeet(const Access &access, ArrayRef<Value> indices);
  Value evaluate(const LinearIndex &index, bool isAtEnd);

  Value getVariable() { return loop.getBody().getArgument(0); }
  bool isOutside(Value value) const { return !isDefinedInside(value, loop); }

  LoopBuilder &b;
  Operation &loop;
  DenseSet<Value> assumedFalse;
};

SmallVector<Values> Simplifier::run() {
  // How far a `while` will go is not known, so it keeps its checks of the range.
  if (loop.is(scf::While)) {
    hasLostTests = assumeWholeNumbers(loop, b, risks);
    return {};
  }
  bool knowsAllAccesses = forwardBuffers();
  hoistChecks();
  hasLostTests = assumeWholeNumbers(loop, b, risks);
  hoistChecks(); // Those that have only now come to be about integers.
  return knowsAllAccesses ? promoteElements() : SmallVector<Values>();
}

/// A buffer that is updated in place comes out of each `if` and each turn as it went in. With one
/// name for it, all of its accesses can be found. Gives whether each has one now: two might be
/// swapped.
bool Simplifier::forwardBuffers() {
  bool hasOneName = true;
  loop.getBody().walk([&](Operation &op) {
    for (Value result : op.is(scf::If) ? op.getResults() : Values()) {
      Value yielded = op.getBody(0).getTerminator().getOperand(result.getIndex());
      if (yielded == op.getBody(1).getTerminator().getOperand(result.getIndex()))
        b.replaceAllUsesWith(result, yielded);
      else if (result.getType().isa<MemRefType>())
        hasOneName = false;
    }
  });
  for (auto [initial, carried, next] :
       llvm::zip(loop.getOperands(scf::ForOp::Inits), loop.getBody().getArguments(1),
                 loop.getBody().getTerminator().getOperands()))
    if (carried == next)
      b.replaceAllUsesWith(carried, initial);
    else if (carried.getType().isa<MemRefType>())
      hasOneName = false;
  return hasOneName;
}

void Simplifier::hoistChecks() {
  loop.getBody().walk([&](Operation &op) {
    b.setInsertionPoint(loop);
    // A division is the one operation that is not safe to do ahead of its check.
    if (op.hasTrait(Pure) && !op.hasTrait(Terminator) && op.getRegions().empty() &&
        !op.is(arith::DivUI) &&
        llvm::all_of(op.getOperands(), [&](Value operand) { return isOutside(operand); })) {
      b.insert(&op);
      return;
    }
    bool wrapsIndex = op.is(arith::Select) && op.getResult().getType() == b.indexType;
    if (!wrapsIndex && !isCheck(op))
      return;
    // What stands under an `if` of the program's may be out of range whenever it does not run.
    bool runsEachTurn = op.getParentOp() == &loop;
    if (!assumedFalse.contains(op.getOperand()) && !(runsEachTurn && assumeFalse(op.getOperand())))
      return;
    assumedFalse.insert(op.getOperand());
    b.replaceOp(op, wrapsIndex ? Values{op.getOperand(WhereOp::IfFalse)}
                               : op.getBody(1).getTerminator().getOperands());
  });
}

bool Simplifier::assumeFalse(Value condition) {
  if (isOutside(condition)) {
    risks.push_back(condition);
    return true;
  }
  Operation *test = getDefiningOp(condition, arith::CmpI);
  if (!test || !llvm::is_contained({Predicate::SLT, Predicate::UGE}, getPredicate(*test)) ||
      !isOutside(test->getOperand(BinaryOp::Rhs)))
    return false;
  LinearIndex index;
  index.add(test->getOperand(BinaryOp::Lhs), 1, loop);
  if (index.isKnown)
    for (bool isAtEnd : {false, true})
      risks.push_back(b.compare(getPredicate(*test), evaluate(index, isAtEnd),
                                test->getOperand(BinaryOp::Rhs)));
  return index.isKnown;
}

/// In the first turn, or in the last.
Value Simplifier::evaluate(const LinearIndex &index, bool isAtEnd) {
  Value variable = loop.getOperand(scf::ForOp::Lower);
  Value step = loop.getOperand(scf::ForOp::Step);
  if (isAtEnd) {
    Value span = b.add(b.subtract(loop.getOperand(scf::ForOp::Upper), variable), -1);
    if (getIntegerConstant(step) != 1)
      span = b.apply(arith::MulI, {b.apply(arith::DivUI, {span, step}), step});
    variable = b.add(variable, span);
  }
  return index.build(b, getVariable(), variable);
}

SmallVector<Values> Simplifier::promoteElements() {
  llvm::SetVector<Operation *> stores;
  loop.getBody().walk([&](Operation &op) {
    if (op.is(memref::Store))
      stores.insert(&op);
  });
  SmallVector<Values> cells;
  while (!stores.empty())
    if (Values cell = promote(*stores.pop_back_val(), stores); !cell.empty())
      cells.push_back(cell);
  return cells;
}

/// LLVM keeps a cell on the stack in a register.
Values Simplifier::promote(Operation &store, llvm::SetVector<Operation *> &otherStores) {
  Values place = store.getOperands(StoreOp::Buffer);
  if (place.size() == 1 || !llvm::all_of(place, [&](Value value) { return isOutside(value); }))
    return {};
  Access stored = getAccess(store, loop);
  SmallVector<Operation *> same;
  Values meetings;
  b.setInsertionPoint(loop);
  for (OpOperand *use : place.front().getUses()) {
    Operation &user = *use->getOwner();
    if (&user == &loop || !loop.isAncestorOf(&user) || user.is(scf::Yield) || user.is(memref::Dim))
      continue;
    if (!user.is(memref::Load) && !user.is(memref::Store))
      return {};
    Access access = getAccess(user, loop);
    if (access.indices == stored.indices)
      same.push_back(&user);
    else if (meetings.push_back(mayMeet(access, ArrayRef(place).drop_front())); !meetings.back())
      return {};
  }
  risks.append(meetings);
  // The store may be one that never runs, and so was never checked.
  for (auto [index, size] : llvm::zip(llvm::drop_begin(place), b.getExtents(place.front())))
    risks.push_back(b.compare(Predicate::UGE, index, size));

  Value cell = b.allocate(memref::Alloca, {}, getElementType(place.front().getType()));
  for (Operation *user : same) {
    otherStores.remove(user);
    b.setInsertionPoint(*user);
    Values operands = user->is(memref::Load) ? Values{cell} : Values{user->getOperand(), cell};
    b.replaceOp(
        *user,
        b.create(user->getDefinition(), operands, getTypes(user->getResults())).getResults());
  }
  return concatenate(cell, place);
}

/// Whether, along each axis, the element lies between the two ends of what `access` sweeps.
Value Simplifier::mayMeet(const Access &access, ArrayRef<Value> indices) {
  Value isInside;
  for (auto [swept, index] : llvm::zip(access.indices, indices)) {
    if (!swept.isKnown)
      continue;
    bool goesDown = swept.getFactor(getVariable()) < 0;
    Value least = evaluate(swept, goesDown);
    Value length = b.subtract(evaluate(swept, !goesDown), least);
    Value isBetween = b.compare(Predicate::UGE, length, b.subtract(index, least));
    isInside = isInside ? b.apply(arith::AndI, {isInside, isBetween}) : isBetween;
  }
  return isInside;
}

} // namespace

/// Whether it has only arithmetic, loads, stores, checks and branches.
static bool isStraight(Block &block) {
  return llvm::all_of(block, [](Operation &op) {
    if (op.is(scf::If))
      return isCheck(op) || (isStraight(op.getBody(0)) && isStraight(op.getBody(1)));
    bool yieldsBuffer = op.getNumResults() > 0 && op.getResult().getType().isa<MemRefType>();
    return op.is(memref::Load) || op.is(memref::Store) || op.is(scf::Condition) ||
           (op.hasTrait(Pure) && op.getRegions().empty() && !yieldsBuffer);
  });
}

static bool isCandidate(Operation &loop) {
  constexpr size_t MaxOperations = 300;
  constexpr int64_t MinTurns = 8;
  auto isSimple = [](Region &region) {
    return isStraight(region.getBlock()) && countOperations(region.getBlock()) <= MaxOperations;
  };
  return isSerialLoop(loop) && llvm::all_of(loop.getRegions(), isSimple) &&
         (loop.is(scf::While) || getTripCount(loop).value_or(MinTurns) >= MinTurns);
}

/// A counter may have become an integer.
static Values getResultsLike(Operation &slow, Operation &fast, LoopBuilder &b) {
  Values results = fast.getResults();
  for (auto [result, wanted] : llvm::zip(results, slow.getResults()))
    result = result.getType() == wanted.getType() ? result : b.indexToFloat(result);
  return results;
}

/// Puts the two loops into the two sides of an `if`.
static void buildChoice(Operation &slow, Operation &fast, ArrayRef<Value> risks,
                        ArrayRef<Values> cells, LoopBuilder &b) {
  b.setInsertionPoint(slow);
  Value isRisky;
  for (Value risk : risks)
    isRisky = b.either(isRisky, risk);
  Operation &choice = b.create(scf::If, isRisky, getTypes(slow.getResults()),
                               {{attr::Unlikely, UnitAttr::get(b.getContext())}});
  for (auto [result, chosen] : llvm::zip(slow.getResults(), choice.getResults()))
    b.replaceAllUsesWith(result, chosen);
  b.setInsertionPointAfter(slow);
  b.buildRegion(choice.getRegion(0), {}, scf::Yield,
                [&](ArrayRef<Value>) { return b.insert(&slow).getResults(); });
  b.buildRegion(choice.getRegion(1), {}, scf::Yield, [&](ArrayRef<Value>) {
    for (ArrayRef<Value> cell : cells)
      b.store(b.load(cell[1], cell.drop_front(2)), cell[0], {});
    b.insert(&fast);
    for (ArrayRef<Value> cell : cells)
      b.store(b.load(cell[0], {}), cell[1], cell.drop_front(2));
    return getResultsLike(slow, fast, b);
  });
}

static void versionLoop(Operation &slow, LoopBuilder &b) {
  b.setInsertionPoint(slow);
  IRMapping mapping;
  Operation &fast = b.insert(clone(slow, mapping));
  Simplifier simplifier(b, fast);
  SmallVector<Values> cells = simplifier.run();
  if (simplifier.risks.empty() && !simplifier.hasLostTests)
    return b.eraseOp(fast);

  b.setInsertionPoint(slow);
  if (simplifier.risks.empty())
    b.replaceOp(slow, getResultsLike(slow, fast, b));
  else
    buildChoice(slow, fast, simplifier.risks, cells, b);
  const char *gain = simplifier.hasLostTests ? "its indices are known to be whole before it starts"
                                             : "its indices are checked once, before it starts";
  b.notifyChosen("version-loops", fast,
                 cells.empty() ? gain : "an element that it updates stays in a register");
  b.notifyApplied("version-loops", fast.getLoc());
}

static void versionLoops(Function function) {
  std::vector<Operation *> loops;
  function.walk([&](Operation &op) {
    if (isCandidate(op))
      loops.push_back(&op);
  });
  LoopBuilder builder(function);
  for (Operation *loop : loops)
    versionLoop(*loop, builder);
  if (!loops.empty())
    eraseDeadOperations(function.getBody(), builder);
}

Pass createVersionLoopsPass() {
  return {"version-loops", Pass::Optimization,
          "Gives a loop a version with no checks, and with updated elements in registers",
          onEachFunction(versionLoops)};
}

} // namespace toy
