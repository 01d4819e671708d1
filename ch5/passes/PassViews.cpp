// Drops copies of a stretch of memory. `f(table[i])` copies a row, only for `f` to read it. But the
// row lies in one piece, so `f` can be given a pointer into the table. A reshape copies a whole
// tensor, which may be about to be freed. A nest needs no such help: fusion has it read the source.
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

namespace toy {

static bool isFixed(const LinearIndex &index, Nest nest) {
  return llvm::none_of(index.terms.keys(),
                       [&](Value term) { return isDefinedInside(term, *nest); });
}

static bool isWholeAxis(Value extent, Value buffer, int64_t axis, LoopBuilder &builder) {
  Operation *dim = getDefiningOp(extent, memref::Dim);
  return extent == builder.getExtents(buffer)[axis] ||
         (dim && dim->getOperands() == Values{buffer, builder.index(axis)});
}

/// Where a stride is a `?`, positions tell nothing. But the nest's axes may be the buffer's last
/// ones, and all of them whole but the first.
static bool readsLastAxes(Nest nest, const Access &read, LoopBuilder &builder) {
  int64_t first = int64_t(read.indices.size()) - nest.getRank();
  return first >= 0 && llvm::all_of(llvm::seq<int64_t>(read.indices.size()), [&](int64_t axis) {
           LinearIndex start = read.indices[axis];
           if (axis >= first)
             start.add(nest.getIndex(axis - first), -1, *nest);
           return isFixed(start, nest) &&
                  (axis <= first ||
                   isWholeAxis(nest.getExtents()[axis - first], read.tensor, axis, builder));
         });
}

/// Whether the nest fills its buffer with one stretch of another.
static bool copiesStretch(Nest nest, const Access &read, LoopBuilder &builder) {
  Value part = nest.getDestination();
  auto hasUnknownStride = [](Value buffer) {
    return llvm::is_contained(getStrides(getShapeOf(buffer.getType())), Dynamic);
  };
  if (nest.isReduction() || nest.getExtents() != builder.getExtents(part))
    return false;
  if (hasUnknownStride(part) || (!read.indices.empty() && hasUnknownStride(read.tensor)))
    return readsLastAxes(nest, read, builder);
  LinearIndex distance = read.position;
  distance.add(getWrite(nest, part).position, -1);
  return isFixed(distance, nest);
}

/// The position that is read at the nest's first point.
static Value buildStart(Nest nest, const Access &read, LoopBuilder &builder) {
  auto atFirstPoint = [&](LinearIndex index) {
    index.terms.remove_if([&](auto term) { return isDefinedInside(term.first, *nest); });
    return index.build(builder);
  };
  if (read.indices.empty())
    return atFirstPoint(read.position);
  Value start = builder.index(0);
  for (auto [index, extent] : llvm::zip(read.indices, builder.getExtents(read.tensor)))
    start = builder.add(builder.multiply(start, extent), atFirstPoint(index));
  return start;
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

/// The last operation beside the nest that uses its buffer, or holds one that does. Null if that is
/// far off.
static Operation *findLastUser(Nest nest) {
  constexpr size_t MaxDistance = 100; // In operations.
  DenseSet<Operation *> users;
  for (OpOperand *use : nest.getDestination().getUses()) {
    Operation *user = use->getOwner();
    while (user && user->getBlock() != nest->getBlock())
      user = user->getParentOp();
    users.insert(user);
  }
  Operation *op = &*nest;
  for (size_t distance = 0; op && distance <= MaxDistance; ++distance, op = op->getNext())
    if (users.erase(op) && users.empty())
      return op;
  return nullptr;
}

/// The whole must stay as it is for as long as the part lives. Its free can be put off.
static bool keepUntil(Operation &last, Value whole, Nest nest, LoopBuilder &builder) {
  Operation *free = nullptr;
  for (Operation *op = nest->getNext(); op != last.getNext(); op = op->getNext()) {
    if (op->is(memref::Dealloc) && op->getOperand() == whole)
      free = op;
    else if (mayChange(*op, whole))
      return false;
  }
  builder.setInsertionPointAfter(last);
  if (free)
    builder.insert(free);
  return true;
}

/// A reshape may copy all of a buffer that is then freed. The memory can change hands instead.
static bool tryToTakeOver(Nest nest, Value whole, LoopBuilder &builder) {
  constexpr int64_t MinElements = 256; // Fewer may be better off on the stack.
  Value part = nest.getDestination();
  Operation &allocation = *part.getDefiningOp();
  Operation &free = *nest->getNext();
  if (allocation.getNext() != &*nest || !free.is(memref::Dealloc) || free.getOperand() != whole ||
      isDynamic(part.getType()) || nest.countPoints() < MinElements ||
      nest.countPoints() != countElements(getShapeOf(whole.getType())))
    return false;
  builder.notifyChosen("take-over", *nest);
  builder.setInsertionPointAfter(free);
  Value reshaped = builder.createValue(memref::Reshape, whole, part.getType());
  builder.eraseOp(free);
  builder.eraseOp(*nest);
  builder.replaceOp(allocation, reshaped);
  return true;
}

static bool tryToPassView(Nest nest, const Access &read, LoopBuilder &builder) {
  Value part = nest.getDestination();
  auto isOnlyPassed = [&](OpOperand &use) {
    return use.getOwner() == &*nest || use.getOwner()->is(memref::Dealloc) || isBorrowedByCall(use);
  };
  Operation *last = part.allUses(isOnlyPassed) ? findLastUser(nest) : nullptr;
  if (!last || !keepUntil(*last, read.tensor, nest, builder))
    return false;

  builder.setInsertionPoint(*nest);
  builder.notifyChosen("view", *nest);
  Operation &allocation = *part.getDefiningOp();
  Value view = builder.createValue(
      memref::View,
      concatenate({read.tensor, buildStart(nest, read, builder)}, allocation.getOperands()),
      part.getType());
  builder.setInsertionPoint(*view.getDefiningOp());
  for (OpOperand *use : part.getUses())
    if (!use->getOwner()->is(func::Call))
      builder.eraseOp(*use->getOwner());
  builder.replaceOp(allocation, view);
  return true;
}

static void passViews(Function function) {
  LoopBuilder builder(function);
  for (Nest nest : getNests(function.getBody())) {
    Operation *load = getDefiningOp(nest.getElement(), memref::Load);
    Value part = nest.getDestination();
    // A fill yields a number that was loaded earlier.
    if (!load || !nest->isAncestorOf(load) || !part || !getDefiningOp(part, memref::Alloc))
      continue;
    Access read = getAccess(*load, *nest);
    builder.setInsertionPoint(*nest);
    if (copiesStretch(nest, read, builder) &&
        (tryToPassView(nest, read, builder) || tryToTakeOver(nest, read.tensor, builder)))
      builder.notifyApplied("pass-views", builder.getLoc());
  }
}

Pass createPassViewsPass() {
  return {"pass-views", Pass::Optimization,
          "Passes a part of a tensor to a function, or reshapes a tensor, with no copy",
          onEachFunction(passViews)};
}

} // namespace toy
