// The nests of a group have to stand side by side. This finds the earlier nests that can be moved
// down to a root without changing what anything reads, and moves them.
#pragma once

#include "ch5/dialect/LoopBuilder.h"
#include "ch5/schedule/Schedule.h"

namespace toy {

/// Moves a nest up beside the last nest that touches `buffer`, if nothing is in the way.
void moveUpTo(Value buffer, Nest nest, Builder &builder);

class Gatherer {
public:
  Gatherer(LoopBuilder &builder, Block &block);

  /// Goes back from `root`. `accepts` is shown the group with each nest that could join at its
  /// front.
  Group gather(Nest root, function_ref<bool(ArrayRef<Nest>)> accepts);
  /// Takes that group, or one that has lost nests from its front.
  void bringTogether(ArrayRef<Nest> group);

  /// Whether, of all that comes after the nest in hand, only the group needs this buffer.
  bool diesIn(Value buffer, Nest root) const;
  /// Has a nest that writes in place write to a new buffer, which then takes the old one's part.
  void giveNewBuffer(Nest nest);

private:
  bool isAfter(Operation *op, Nest root) const;
  bool canMoveDown(Nest nest) const;
  void passOver(Operation &op);

  LoopBuilder &builder;
  Block &block;
  DenseMap<Operation *, size_t> positions;
  // By the operations that stay where they are.
  DenseSet<Value> read, written;
};

} // namespace toy
