// Tracks what lies between a nest and the root that it would move to.
#include "ch5/recipes/Gatherer.h"

#include "ch5/passes/Accesses.h"
#include "ch5/passes/Outline.h"
#include "ch5/passes/Passes.h"

namespace toy {

constexpr size_t MaxSeen = 400; // How many operations a search looks at.

/// Anything but a load or a nest may write all that it uses.
static bool mayWrite(Operation &op, Value used) {
  return isNest(op) ? used == Nest(op).getDestination() : !op.is(memref::Load);
}

/// Whether a nest that uses the values `needed` has to stay after `op`, which uses `used`.
static bool mustFollow(Operation &op, ArrayRef<Value> used, Nest nest, ArrayRef<Value> needed) {
  auto isNeeded = [&](Value value) { return llvm::is_contained(needed, value); };
  auto conflicts = [&](Value value) {
    Value touched = lookThroughViews(value);
    return touched.getType().isa<MemRefType>() && isNeeded(touched) &&
           (touched == nest.getDestination() || mayWrite(op, value));
  };
  // A branch may be the check of an index that the nest uses.
  bool mayCheck = !isNest(op) && !op.getRegions().empty();
  return mayCheck || llvm::any_of(op.getResults(), isNeeded) || llvm::any_of(used, conflicts);
}

void moveUpTo(Value buffer, Nest nest, Builder &builder) {
  Value result = nest.getDestination();
  Operation *allocation = result ? getDefiningOp(result, memref::Alloc) : nullptr;
  Values needed = getCapturedValues(*nest);
  bool movesAllocation = false;
  size_t seen = 0;
  for (auto op = std::next(nest->getReverseIterator());
       op != nest->getBlock()->rend() && ++seen < MaxSeen; ++op) {
    Values used = getCapturedValues(*op);
    bool isInTheWay = &*op != allocation && mustFollow(*op, used, nest, needed);
    if (isNest(*op) && llvm::is_contained(used, buffer)) {
      builder.setInsertionPoint(*op);
      if (movesAllocation)
        builder.insert(allocation);
      // If it can, it goes first, so as not to part a stage from the nest that reads it.
      bool goesAfter = isInTheWay || Nest(*op).isReduction();
      if (goesAfter)
        builder.setInsertionPointAfter(*op);
      if (!goesAfter || op->getNext() != &*nest)
        builder.insert(&*nest);
      return;
    }
    if (isInTheWay)
      return;
    movesAllocation |= &*op == allocation;
  }
}

Gatherer::Gatherer(LoopBuilder &builder, Block &block) : builder(builder), block(block) {
  for (auto [position, op] : llvm::enumerate(block))
    positions[&op] = position;
}

Group Gatherer::gather(Nest root, function_ref<bool(ArrayRef<Nest>)> accepts) {
  constexpr size_t MaxNests = 16;

  read.clear();
  written.clear();
  Group group = {root};
  size_t seen = 0;
  for (auto op = std::next(root->getReverseIterator());
       op != block.rend() && group.size() < MaxNests && ++seen < MaxSeen; ++op) {
    if (isNest(*op) && canMoveDown(*op)) {
      group.insert(group.begin(), *op);
      if (accepts(group))
        continue;
      group.erase(group.begin());
    }
    passOver(*op);
  }
  return group;
}

/// A free is put off until after the group.
void Gatherer::passOver(Operation &op) {
  if (op.is(memref::Dealloc))
    return;
  for (Value used : getCapturedValues(op))
    (mayWrite(op, used) ? written : read).insert(lookThroughViews(used));
}

bool Gatherer::canMoveDown(Nest nest) const {
  Value result = nest.getDestination() ? nest.getDestination() : nest->getResult();
  return !read.contains(result) && !written.contains(result) &&
         llvm::none_of(getAccesses(nest),
                       [&](const Access &access) { return written.contains(access.tensor); });
}

void Gatherer::bringTogether(ArrayRef<Nest> group) {
  Operation &root = *group.back();
  builder.setInsertionPointAfter(root);
  for (Operation *op = &*group.front(), *next = nullptr; op != &root; op = next)
    if (next = op->getNext(); op->is(memref::Dealloc))
      builder.insert(op);
  builder.setInsertionPoint(root);
  for (Nest nest : group.drop_back())
    builder.insert(&*nest);
}

/// Whatever is new, and uses a buffer, was put after a root; and roots are taken from last to
/// first.
bool Gatherer::isAfter(Operation *op, Nest root) const {
  while (op && op->getBlock() != &block)
    op = op->getParentOp();
  return op && positions.lookup_or(op, SIZE_MAX) > positions.at(&*root);
}

bool Gatherer::diesIn(Value buffer, Nest root) const {
  return !read.contains(buffer) && !written.contains(buffer) && buffer.allUses([&](OpOperand &use) {
    return use.getOwner()->is(memref::Dealloc) || !isAfter(use.getOwner(), root);
  });
}

/// This block owns the old buffer, or the nest could not have written to it.
void Gatherer::giveNewBuffer(Nest nest) {
  Value old = nest.getDestination();
  builder.setInsertionPoint(*nest);
  Value fresh = builder.allocateFor(old.getType(), builder.getExtents(old));
  for (OpOperand *use : old.getUses())
    if (isAfter(use->getOwner(), nest))
      builder.setOperand(*use, fresh);
  builder.setInsertionPointAfter(*nest);
  copyBorder(builder, nest, fresh);
  builder.create(memref::Dealloc, old);
  builder.setOperand(nest->getOpOperands()[nest.getRank()], fresh);
}

} // namespace toy
