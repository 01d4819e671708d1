// Builds the loops that cut a box of indices into smaller boxes, ragged edges included.
#pragma once

#include "ch5/dialect/LoopBuilder.h"
#include "ch5/schedule/Schedule.h"

namespace toy {

/// The indices from `lower` up to `upper`.
struct Range {
  bool isExact() const { return lengths.size() == 1; }

  Value lower;
  Value upper;
  int64_t maxLength;
  /// Each length that it can have: the last piece of an axis may be short. None if it can have any.
  Shape lengths;
};
using Box = SmallVector<Range, 4>;

class BoxBuilder : public LoopBuilder {
public:
  using LoopBuilder::LoopBuilder;
  virtual ~BoxBuilder() = default;

  Range getRange(Value lower, int64_t length) {
    return {lower, add(lower, length), length, {length}};
  }
  Box getBox(ArrayRef<Value> extents);
  /// All the points of a nest.
  Box getBox(Nest nest) { return getBox(nest.getExtents()); }
  Value getLength(const Range &range);
  /// The part of `range` that starts at `start`, and is `step` long unless the range ends first.
  Range getPiece(const Range &range, Value start, int64_t step);

  void forEachPiece(const Range &range, int64_t step, function_ref<void(Range)> buildBody);
  /// Nested loops, the first range outermost.
  void forEachPoint(ArrayRef<Range> box, function_ref<void(ArrayRef<Value>)> buildBody);

  // A tile is written out, so it needs a length that is known. These three give only such ranges.

  /// The pieces that are a whole `step` long. Each gets the values that the one before gave.
  Values foldWholePieces(const Range &range, int64_t step, ArrayRef<Value> initial,
                         function_ref<Values(Range, ArrayRef<Value>)> buildBody);
  /// What those leave over.
  Range getRemainder(const Range &range, int64_t step);
  void forRemainder(const Range &range, int64_t step, function_ref<void(Range)> buildBody);
  /// Builds the body once for each length that the range can have, and chooses at run time.
  void forEachLength(const Range &range, function_ref<void(Range)> buildBody);

  /// How many pieces each of these loops makes of a box. They are on different axes.
  static Shape countPieces(ArrayRef<Range> box, ArrayRef<Loop> loops);
  /// Gives each piece to a worker of its own, which is also told its turn of each loop.
  void distribute(Box box, ArrayRef<Loop> loops,
                  function_ref<void(const Box &, ArrayRef<Value> turns)> buildBody);

  /// The same for pieces of one axis, whose length and number are found at run time.
  void distribute(Box box, unsigned axis, Value length, Value count,
                  function_ref<void(const Box &, ArrayRef<Value> turns)> buildBody);
  /// Marks what `build` makes as one piece of work, for the outliner.
  void buildUnit(function_ref<void()> build);

  /// A buffer for a short while. It is on the stack if it is small enough.
  Value allocateScratch(ArrayRef<Range> box, ElementType type);
  void freeScratch(Value buffer);

  // Chapter 7 has its own versions of these, for a GPU.

  /// On a CPU the workers are the tasks of a parallel loop.
  virtual void forEachWorker(Loop::Kind kind, int64_t count, function_ref<void(Value)> buildBody);
  /// Its rows may be longer than is asked for.
  virtual Value allocateStage(Shape shape, ElementType type);
  virtual void finishStages() {}

private:
  void forEachTask(Value count, function_ref<void(Value)> buildBody);
};

} // namespace toy
