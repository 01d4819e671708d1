// Toy has no integers, but `x[2 * i + 1]` deserves integer arithmetic, and often needs no check.
// This tracks the values that are sure to be whole, with an index that equals each, and its bounds.
#pragma once

#include "ch5/dialect/LoopBuilder.h"

namespace toy {

/// Below this, an f64 holds every integer, so the two kinds of arithmetic agree.
constexpr double ExactLimit = 0x1p53;

/// The index of a loop bound is clamped to this, so that it fits an integer with room to spare.
constexpr double MaxLoopBound = 0x1p61;

/// No loop lives to take so many turns: at one a nanosecond, they would last for weeks.
constexpr double MaxTurns = 0x1p51;

struct WholeNumber {
  Value index;
  double min;
  double max;
};

class WholeNumbers {
public:
  explicit WholeNumbers(LoopBuilder &builder) : builder(builder) {}

  std::optional<WholeNumber> lookup(Value number);
  /// For the result of a check, which is always tracked.
  WholeNumber get(Value checked);

  void track(Value number, WholeNumber whole) { known[number] = whole; }
  /// The size of an axis.
  static WholeNumber getSize(Value extent);
  /// The other way round: an extent that shows its upper bound.
  Value getExtent(WholeNumber size);

  /// Makes the f64 that equals `whole`.
  Value materialize(WholeNumber whole);

  /// Whether it is a sum, difference, product, minimum or maximum.
  static bool canPropagate(Operation &op);
  /// If `number` is such a result of whole numbers, and cannot round while it is of any use as an
  /// index, tracks it too.
  void propagate(Value number);
  /// The same for a `number` that is `dividend % divisor`.
  void propagateRemainder(Value number, Value dividend, Value divisor);

private:
  LoopBuilder &builder;
  DenseMap<Value, WholeNumber> known;
};

} // namespace toy
