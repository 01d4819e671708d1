// Walks a function backwards: the first use met is the last one run.
#include "ch2/ir/Liveness.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

Liveness::Liveness(Function function, Filter isWanted) : isWanted(isWanted) {
  visitBlock(function.getBody());
}

ArrayRef<Value> Liveness::getDyingAt(const Operation &op) const {
  auto found = dying.find(&op);
  return found == dying.end() ? ArrayRef<Value>() : found->second;
}

/// A value from outside a loop is needed again on the next turn.
bool Liveness::canDieHere(Value value) const {
  return loopDepths.lookup(value.getParentBlock()) == loopDepth;
}

/// Returns the values from outside whose last use is in the block, and leaves `live` as it was.
Liveness::ValueSet Liveness::visitBlock(Block &block) {
  loopDepths[&block] = loopDepth;
  ValueSet fromOutside;
  for (Operation &op : llvm::reverse(block))
    for (Value value : visitOperation(op))
      if (value.getParentBlock() != &block)
        fromOutside.insert(value);
  for (Value value : fromOutside)
    live.erase(value);
  return fromOutside;
}

/// Returns the values that are live before `op` but not after it.
Liveness::ValueSet Liveness::visitOperation(Operation &op) {
  ValueSet lastUsedHere;
  bool isLoop = !op.hasTrait(Branches);
  for (Region &region : op.getRegions()) {
    llvm::SaveAndRestore depth(loopDepth, loopDepth + (isLoop ? 1 : 0));
    lastUsedHere.insert_range(visitBlock(region.getBlock()));
  }
  live.insert_range(lastUsedHere);

  for (OpOperand &use : llvm::reverse(op.getOpOperands()))
    if (isWanted(use.get()) && live.insert(use.get()).second) {
      lastUsedHere.insert(use.get());
      if (canDieHere(use.get()))
        lastUses.insert(&use);
    }
  for (Value value : lastUsedHere)
    if (canDieHere(value))
      dying[&op].push_back(value);
  return lastUsedHere;
}

} // namespace toy
