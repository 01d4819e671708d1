// A tile is what the unrolled and vector loops of a schedule cover. It is built as straight code:
// the nest's region is cloned for each point, and what two points have in common is built once.
#pragma once

#include "ch5/schedule/BoxBuilder.h"

#include <map>

namespace toy {

/// A buffer, seen through the indices of a nest.
struct View {
  Values getPlace(BoxBuilder &b, ArrayRef<Value> indices) const;
  int64_t getStep(size_t i) const { return steps.empty() ? 1 : steps[i]; }

  Value buffer;
  SmallVector<unsigned> axes; // The nest's axis for each of the buffer's.
  Values origin;              // For each of those, an index to subtract, if there is a list,
  Shape steps;                // a factor,
  Values offsets;             // and an index to add.
  Values prefix;              // Fixed indices that come before them.
  /// If not 0, the last axis is cut into panels of this width, and a first index chooses the panel.
  int64_t panel = 0;
  bool isStreamed = false;
};

/// For some values of a nest's region, where they have been computed ahead.
using StagedValues = llvm::SmallDenseMap<Value, View, 2>;

/// One point of a tile or, with several lanes, a row of them along the vector axis.
struct Point {
  bool operator<(const Point &other) const {
    return lanes != other.lanes ? lanes < other.lanes : offsets < other.offsets;
  }

  Shape offsets; // From the corner of the tile.
  int64_t lanes = 1;
};

/// The points that these loops cut a box into. Its lengths must be exact.
SmallVector<Point> getPoints(ArrayRef<Range> box, ArrayRef<Loop> loops);

class Tile {
public:
  Tile(BoxBuilder &b, Nest nest, ArrayRef<Range> box, unsigned vectorAxis,
       const StagedValues &staged);

  /// What a value of the region is at a point: a scalar, or a vector if the point has lanes.
  Value build(Value value, Point point);
  Value load(const View &view, const Point &point);
  void store(Value element, const View &view, const Point &point);
  Value extractLane(Value vector, int64_t lane);
  Value join(ArrayRef<Value> lanes);

  /// These ask the cache for all that `value` reads at the corner, and for the corner of `target`.
  void prefetchReads(Value value);
  void prefetchPlace(const View &target);

private:
  Value buildScalar(Operation &op, const Point &point);
  Value buildVector(Value value, const Point &point);
  Value gather(const Point &point, function_ref<Value(const Point &)> buildLane);
  Point getLane(Point point, int64_t lane) const;
  Values getPlace(const View &view, const Point &point);
  bool isContiguous(const View &view) const;

  BoxBuilder &b;
  Nest nest;
  Values corner;
  unsigned vectorAxis;
  const StagedValues &staged;
  DenseMap<Value, Axes> axesUsed;
  DenseMap<Value, std::map<Point, Value>> built;
};

} // namespace toy
