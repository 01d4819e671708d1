// The emitter builds the loops of any legal schedule. It chooses nothing. This half builds the
// inner loops of one nest; EmitGroups.cpp puts the outer ones around them.
#pragma once

#include "ch5/schedule/Totals.h"

namespace toy {

/// Where a nest that has a buffer for its destination writes.
View getTarget(Nest nest);

class Emitter {
public:
  /// `totals` is given if they have been started already, by loops further out.
  Emitter(BoxBuilder &b, Nest nest, Schedule chosen, View target, const Totals *totals = nullptr);

  /// Builds the loops from `depth` inwards, over the points of `box`.
  void emit(const Box &box, size_t depth = 0);

private:
  void emitLoop(const Box &box, size_t depth);
  void emitDistributed(const Box &box, size_t depth);
  bool revisitsTotals(const Box &box, size_t depth) const;
  void emitRemainder(const Range &range, const Loop &loop, function_ref<void(Range)> emitPiece);
  View stage(const Stage &stage, Box box) const;

  void withExactTile(Box box, std::optional<unsigned> except,
                     function_ref<void(const Box &)> build);
  void prefetchAhead(const Box &box);
  void emitTile(const Box &box);
  void emitRegisterLoop(const Box &box, const Loop &loop);
  Values getIdentities(ArrayRef<Point> points);
  Values accumulate(const Box &box, Values sofar);
  void deliver(const Box &box, ArrayRef<Value> sums);
  Value combineAll(Tile &tile, ArrayRef<Value> sums, bool joinsLanes);

  Tile getTile(const Box &box) const { return {b, nest, box, vectorAxis, staged}; }
  ArrayRef<Loop> getTileLoops() const { return ArrayRef(schedule.inner).drop_front(tileDepth); }

  BoxBuilder &b;
  Nest nest;
  Schedule schedule;
  size_t tileDepth;
  unsigned vectorAxis;
  // What is computed, and where it goes. To fill a stage, an emitter is given others.
  Value element;
  Axes reducing;
  View target;
  const Totals *totals;
  StagedValues staged;
};

} // namespace toy
