// Which elements does a nest touch? Fusion, ownership and scheduling all turn on that. An index is
// seen as a constant plus multiples of values, which covers every slice, transpose and reshape.
// Where an index is anything else, each answer here is the cautious one.
#pragma once

#include "ch5/dialect/LoopBuilder.h"

#include "llvm/ADT/MapVector.h"

namespace toy {

class LinearIndex {
public:
  /// Adds `factor` times `value`, and looks through the arithmetic that made it. `scope` is the
  /// nest or the loop in which the index is used.
  void add(Value value, int64_t factor, Operation &scope);
  void add(const LinearIndex &other, int64_t factor);

  bool operator==(const LinearIndex &other) const;
  int64_t getFactor(Value value) const { return terms.lookup(value); }
  /// Builds the sum. `standIn` takes the place of the term `variable`.
  Value build(LoopBuilder &builder, Value variable = {}, Value standIn = {}) const;
  /// `constant`, if this is just that plus `value`.
  std::optional<int64_t> getDistanceFrom(Value value) const;

  llvm::SmallMapVector<Value, int64_t, 4> terms; // None has the factor 0.
  int64_t constant = 0;
  /// Whether each term is an index of the scope, or has one value all through it.
  bool isKnown = true;
  /// In a nest: the axes along which the other terms may change.
  Axes unknownAlong;

private:
  void addTerm(Value value, int64_t factor);
};

/// A read, or a nest's write.
struct Access {
  /// How far it moves in memory with each step along an axis of its nest. One that depends on a `?`
  /// is huge.
  std::optional<int64_t> getStride(Value index) const {
    return position.unknownAlong.contains(index.getIndex())
               ? std::nullopt
               : std::optional(position.getFactor(index));
  }

  Value tensor;                        // Or buffer. Never a view of one.
  SmallVector<LinearIndex, 2> indices; // One for each axis, and none if it goes through a reshape.
  /// In row-major order. All the strides that depend on a `?` count as one huge number, so equal
  /// positions need not be the same element.
  LinearIndex position;
};

/// The operations that read an element of a tensor or buffer, at any depth.
SmallVector<Operation *> getReads(Block &body);
/// For a read or a store.
Access getAccess(Operation &op, Operation &scope);
/// What a nest writes, if `destination` is its own, or would write if it were.
Access getWrite(Nest nest, Value destination);
/// The reads, and then the write, if the nest has a destination.
std::vector<Access> getAccesses(Nest nest);

Value lookThroughViews(Value buffer);
/// For each value in the region, the axes on whose indices it depends.
DenseMap<Value, Axes> findAxesUsed(Nest nest);

/// In a nest that is no reduction, the reads that would jump through memory as its last axis goes
/// by.
struct Transposition {
  unsigned rows;    // Along this axis they read neighbours,
  unsigned columns; // and along this one the nest writes them.
  Values reads;     // The first few.
};
std::optional<Transposition> findTransposition(Nest nest);

/// If the nest is a product of two matrices, an element of each. Its last axes are then the rows of
/// the first, the axis that they share, and the columns of the second.
std::optional<std::pair<Value, Value>> getFactors(Nest nest);

/// Whether no two points of the nest read the same element through `read`.
bool readsEachElementOnce(Nest nest, Operation &read);
/// Whether each point reads, from `tensor`, nothing that another point would write if the result
/// were put there.
bool canOverwrite(Nest nest, Value tensor);

} // namespace toy
