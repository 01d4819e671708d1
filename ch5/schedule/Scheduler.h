// The pieces that every schedule is made of: ranges, chunks of them, loops over them, and tasks.
#pragma once

#include "ch5/dialect/LoopBuilder.h"

namespace toy {

/// The indices from `lower` up to `upper`.
struct Range {
  Value lower;
  Value upper;
  int64_t maxSize;
  bool isExact = true; // The last chunk of an axis may be short, and then this is not sure.
};
using Ranges = SmallVector<Range, 4>;

class Scheduler : public LoopBuilder {
public:
  using LoopBuilder::LoopBuilder;

  Range getRange(int64_t size) { return {index(0), index(size), size}; }
  Ranges getRanges(ArrayRef<int64_t> sizes);

  /// The part of `range` that starts at `start`, and is `size` long unless the range ends first.
  Range getChunk(Range range, Value start, int64_t size);
  Value getSize(Range range);
  void forEachChunk(Range range, int64_t size, function_ref<void(Range)> buildBody);

  /// Whole chunks first, and then what is left over, with a body of its own. So the length of a
  /// whole one is a constant. Each gets the values that the one before gave.
  Values foldGroups(Range range, int64_t size, ArrayRef<Value> initial,
                    function_ref<Values(Range, ArrayRef<Value>)> buildBody);
  /// Nested loops, the first range outermost. A range of one index needs no loop.
  void forEachPoint(ArrayRef<Range> ranges, function_ref<void(ArrayRef<Value>)> buildBody);
  /// The same, but each point gets the value that the one before gave.
  Value foldPoints(ArrayRef<Range> ranges, Value initial,
                   function_ref<Value(ArrayRef<Value>, Value)> buildBody);

  /// Marks what `build` makes as one nest, for the outliner.
  Values buildUnit(ArrayRef<Type> resultTypes, function_ref<Values()> build);
  /// A parallel loop of `count` units, or just the unit if there is one.
  void forEachTask(int64_t count, function_ref<void(Value)> buildTask);

  /// The element that a region of a nest gives at these indices.
  /// It takes `elements` as what `reads` give, and does not build those.
  Value buildElement(Block &body, ArrayRef<Value> indices, ArrayRef<Operation *> reads = {},
                     ArrayRef<Value> elements = {});
  /// Builds just these reads of a region, and their indices.
  Values buildReads(Block &body, ArrayRef<Value> indices, ArrayRef<Operation *> reads);

  /// Where a reduction starts, and how it takes in one more element.
  Value getIdentity(Operation &reduction);
  Value combine(Operation &reduction, Value total, Value element);
  /// Where the element of an update at these indices goes.
  Values addOffsets(Operation &update, ArrayRef<Value> indices);
  void storeElement(Operation &update, Value element, ArrayRef<Value> indices);
};

/// How a nest is cut into the tasks that `parallelize` asked for: along its first axis that has a
/// loop and is not reduced, into chunks that are multiples of `unit`.
struct Split {
  explicit Split(Operation &nest, int64_t unit = 1);
  Ranges getRanges(Scheduler &s, Value task) const;

  Shape sizes;
  size_t axis = 0;
  int64_t chunk = 1;
  int64_t tasks = 1;
};

int64_t getWantedTasks(Operation &nest);

/// The last axis that has a loop.
size_t getInnermostAxis(ArrayRef<int64_t> sizes);
/// The axis along which a reduction reads neighbours in memory.
size_t getContiguousAxis(Operation &reduction);

/// Where a reduction along an axis keeps its totals: in its result, or in a buffer for a part of
/// it.
struct Totals {
  /// From the nest's indices.
  Values getPlace(Scheduler &s, ArrayRef<Value> indices) const;

  Value buffer;
  size_t reducedAxis;
  Values origin; // The indices of the buffer's first element. Empty means 0.
};

// LongSums.cpp

/// Whether the nest adds so many terms for each result that a running total would be inaccurate.
bool isLongSum(Operation &nest);
/// Combines the elements at these points in one number, as `reduction` does.
Value buildFold(Scheduler &s, Operation &reduction, ArrayRef<Range> ranges,
                function_ref<Value(ArrayRef<Value>)> buildElement);
/// Reduces across rows. `reduceRows` has to set the totals for some ranges of the nest's indices.
void buildAcrossRows(Scheduler &s, Operation &nest, ArrayRef<Range> ranges,
                     function_ref<void(ArrayRef<Range>, const Totals &)> reduceRows);

/// The part of a nest that writes to a buffer, over these ranges of its indices.
void buildPlainLoops(Scheduler &s, Operation &nest, ArrayRef<Range> ranges);

} // namespace toy
