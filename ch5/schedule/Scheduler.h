// The pieces that every schedule is made of: ranges, chunks of them, loops over them, and tasks.
#pragma once

#include "ch5/dialect/LoopBuilder.h"
#include "ch5/schedule/Machine.h"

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
  Scheduler(Function function, const Machine &machine) : LoopBuilder(function), machine(machine) {}

  Range getRange(int64_t size) { return {index(0), index(size), size}; }
  Ranges getRanges(ArrayRef<int64_t> sizes);

  /// The part of `range` that starts at `start`, and is `size` long unless the range ends first.
  Range getChunk(Range range, Value start, int64_t size);
  Value getSize(Range range);
  void forEachChunk(Range range, int64_t size, function_ref<void(Range)> buildBody);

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
  Value buildElement(Block &body, ArrayRef<Value> indices);

  /// Where a reduction starts, and how it takes in one more element.
  Value getIdentity(Operation &reduction);
  Value combine(Operation &reduction, Value total, Value element);
  /// Stores the element of an update at these indices.
  void storeElement(Operation &update, Value element, ArrayRef<Value> indices);

  const Machine &machine;
};

/// Roughly the number of instructions in a task that repays waking another thread.
constexpr double MinTaskWork = 60'000;

void scheduleUpdate(Scheduler &scheduler, Operation &nest);
/// Gives the result, if that is an f64.
Values scheduleReduce(Scheduler &scheduler, Operation &nest);
void scheduleMatMul(Scheduler &scheduler, Operation &nest);

} // namespace toy
