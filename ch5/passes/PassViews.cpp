// `f(table[i])` copies a row, only for `f` to read it. But the row lies in one piece, so `f` can be
// given a pointer into the table. A nest needs no such help: fusion has it read the table itself.
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

namespace toy {

/// If the nest fills a buffer with one stretch of another, the position at which that starts.
static std::optional<LinearIndex> findStart(Nest nest, Operation &read, LoopBuilder &builder) {
  Value part = nest.getDestination();
  auto hasKnownStrides = [](Value buffer) {
    return !llvm::is_contained(getStrides(getShapeOf(buffer.getType())), Dynamic);
  };
  if (nest.isReduction() || nest.getExtents() != builder.getExtents(part) ||
      !hasKnownStrides(part) || !hasKnownStrides(read.getOperand()))
    return std::nullopt;
  LinearIndex start = getAccess(read, *nest).position;
  start.add(getWrite(nest, part).position, -1);
  bool isFixed =
      llvm::none_of(start.terms.keys(), [&](Value term) { return isDefinedInside(term, *nest); });
  return isFixed ? std::optional(start) : std::nullopt;
}

static bool isBorrowedByCall(OpOperand &use) {
  return use.getOwner()->is(func::Call) && !isConsumed(use);
}

static bool mayChange(Operation &op, Value buffer) {
  bool changes = false;
  op.walk([&](Operation &user) {
    for (OpOperand &use : user.getOpOperands())
      changes |= lookThroughViews(use.get()) == buffer && !user.is(memref::Load) &&
                 !user.is(memref::Dim) && !user.is(memref::View) &&
                 !user.is(memref::ReinterpretCast) && !isBorrowedByCall(use);
  });
  return changes;
}

static void tryToPassView(Nest nest, LoopBuilder &builder) {
  constexpr size_t MaxDistance = 100; // In operations, from the copy to its free.
  Operation *read = getDefiningOp(nest.getElement(), memref::Load);
  Value part = nest.getDestination();
  auto isOnlyPassed = [&](OpOperand &use) {
    return use.getOwner() == &*nest || use.getOwner()->is(memref::Dealloc) || isBorrowedByCall(use);
  };
  if (!read || !part || !getDefiningOp(part, memref::Alloc) || !part.allUses(isOnlyPassed))
    return;
  std::optional<LinearIndex> start = findStart(nest, *read, builder);
  if (!start)
    return;

  // The whole must stay as it is for as long as the part lives.
  Value whole = lookThroughViews(read->getOperand());
  Operation *freeOfWhole = nullptr;
  Operation *op = nest->getNext();
  for (size_t distance = 0; op && !(op->is(memref::Dealloc) && op->getOperand() == part);
       op = op->getNext()) {
    if (op->is(memref::Dealloc) && op->getOperand() == whole)
      freeOfWhole = op;
    else if (++distance > MaxDistance || mayChange(*op, whole))
      return;
  }
  if (!op)
    return;

  builder.setInsertionPoint(*op);
  if (freeOfWhole)
    builder.insert(freeOfWhole);
  builder.setInsertionPoint(*nest);
  builder.notifyChosen("view", *nest);
  Value view = builder.createValue(
      memref::View,
      concatenate({whole, start->build(builder)}, part.getDefiningOp()->getOperands()),
      part.getType());
  builder.setInsertionPoint(*view.getDefiningOp());
  builder.eraseOp(*op);
  builder.eraseOp(*nest);
  builder.replaceOp(*part.getDefiningOp(), view);
  builder.notifyApplied("pass-views", builder.getLoc());
}

Pass createPassViewsPass() {
  auto passViews = [](Function function) {
    LoopBuilder builder(function);
    for (Nest nest : getNests(function.getBody()))
      tryToPassView(nest, builder);
  };
  return {"pass-views", Pass::Optimization,
          "Passes a part of a tensor to a function that only reads it, with no copy",
          onEachFunction(passViews)};
}

} // namespace toy
