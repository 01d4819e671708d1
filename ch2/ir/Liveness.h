// Finds where each value is needed for the last time. From there on its memory can be reused.
#pragma once

#include "ch2/ir/Function.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

class Liveness {
public:
  /// It passes over any value that `isWanted` refuses. A value that is followed may be listed at
  /// every level of a deep nest, so following all the scalars can take quadratic time.
  using Filter = bool (*)(Value);
  explicit Liveness(Function function, Filter isWanted = [](Value) { return true; });

  /// Whether nothing reads the value after this operand does: not a later operand, not the
  /// operation's regions, not the next turn of a loop.
  bool isLastUse(const OpOperand &use) const { return lastUses.contains(&use); }

  /// The values that `op` or its regions use, and that nothing after it does.
  ArrayRef<Value> getDyingAt(const Operation &op) const;

private:
  using ValueSet = llvm::SmallSetVector<Value, 4>;

  ValueSet visitBlock(Block &block);
  ValueSet visitOperation(Operation &op);
  bool canDieHere(Value value) const;

  Filter isWanted;
  DenseSet<const OpOperand *> lastUses;
  DenseMap<const Operation *, Values> dying;

  // The state of the walk, which goes backwards.
  DenseSet<Value> live;
  DenseMap<Block *, unsigned> loopDepths;
  unsigned loopDepth = 0;
};

} // namespace toy
