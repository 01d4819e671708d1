// The recipe for any nest: vectors along the axis where they cost least. One addition has to wait
// for the last, so a reduction keeps several vectors of totals going.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

namespace toy {

constexpr int64_t Sizeable = 256; // In points.

/// Each step of `exp` waits for the last. In a vector of two registers, two such chains interleave.
static int64_t chooseLanes(const Survey &s) {
  bool isOneChain = hasSlowOperation(s.nest) && s.work < 5 * CheapWork;
  return isOneChain && s.nest.countPoints() >= Sizeable ? 2 * s.lanes : s.lanes;
}

static const char *vectorize(const Survey &s, Schedule &schedule) {
  constexpr int64_t MinPoints = 8; // LLVM keeps fewer in registers, as scalars.
  constexpr int64_t ShortAxis = 4;
  // A tile would do the integer arithmetic of `range` and `random` lane by lane. LLVM does better.
  bool countsIndices =
      llvm::any_of(s.nest.getBody(), [](Operation &op) { return op.is(arith::SIToFP); });
  if (s.nest.countPoints() < MinPoints || (countsIndices && !s.nest.isReduction()))
    return nullptr;
  unsigned vectorAxis = s.chooseVectorAxis();
  Shape tile(s.sizes.size(), 1);
  // The vectors step over the elements along such an axis, so they are taken now, while cached.
  for (auto [axis, size] : llvm::enumerate(s.sizes))
    if (size * countElements(tile) <= ShortAxis && s.getStride(s.largest, axis) == 1 &&
        axis != vectorAxis)
      tile[axis] = size;

  // Long arithmetic gives the processor enough to do, and a small nest is not worth more code.
  bool waitsForTotals =
      s.nest.isReduction() && s.work <= CheapWork && s.nest.countPoints() >= Sizeable;
  int64_t vectors = waitsForTotals ? 4 / countElements(tile) : 1;
  int64_t lanes = chooseLanes(s);
  tile[vectorAxis] = vectors * lanes;
  // If the axis is too short for so many, each takes a row of its own.
  int64_t rows = vectors / llvm::divideCeilSigned(s.sizes[vectorAxis], s.lanes);
  for (unsigned axis : llvm::reverse(llvm::seq(s.nest.getRank())))
    if (rows > 1 && s.nest.isReducing(axis) && s.sizes[axis] > tile[axis])
      tile[axis] = std::exchange(rows, 1);

  schedule.inner = s.getLoopsAround(tile, vectorAxis, lanes);
  return "";
}

Pass createVectorizePass(const Machine &machine) {
  return createRecipePass("vectorize",
                          "Chooses an axis for vectors, and loops that go along memory", vectorize,
                          machine);
}

} // namespace toy
