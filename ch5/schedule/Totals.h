// The totals of a reduction that takes several visits, and so keeps them in memory in between.
//
// That is also where long sums are kept accurate. In one running total, each small term meets a
// large one and loses its last bits, and the losses pile up. So a visit adds only a small box of
// terms. The boxes go into a total that keeps, in a second number, what has been rounded away.
// For f32 that second number, an f64, simply takes the whole total.
#pragma once

#include "ch5/schedule/Tile.h"

namespace toy {

class Totals {
public:
  /// Starts, in `target`, the total of each result in `box`.
  Totals(BoxBuilder &b, Nest nest, const View &target, ArrayRef<Range> box);

  void add(Value term, Tile &tile, const Point &point) const;
  void finish() const;

private:
  BoxBuilder &b;
  Combiner combiner;
  View totals;
  Type type;
  View errors; // Only a long sum has a buffer here.
  Box results;
};

} // namespace toy
