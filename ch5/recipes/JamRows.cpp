// The recipe for a reduction whose rows read some of the same numbers, such as a product with a
// vector or with a thin matrix. It takes several rows at once, so that one load serves them all.
// The textbook name is unroll and jam.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

namespace toy {

static const char *jamRows(const Survey &s, Schedule &schedule) {
  constexpr int64_t MinPoints = 1 << 10; // Fewer do not repay compiling the copies.
  constexpr int64_t BytesAhead = 1024;

  if (!s.nest.isReduction() || s.nest.countPoints() < MinPoints || s.work > CheapWork)
    return nullptr;
  unsigned vectorAxis = s.chooseVectorAxis();
  Shape tile(s.sizes.size(), 1);
  // The other quarter of the registers is for what is loaded.
  int64_t registers = s.machine.vectorRegisters * 3 / 4;
  int64_t vectors = 0;
  for (unsigned axis : s.nest.getParallelAxes()) {
    auto isShared = [&](const Access &read) {
      return s.getStride(read, axis) == 0 && s.getStride(read, vectorAxis) != 0;
    };
    if (axis == vectorAxis || s.sizes[axis] == 1 || llvm::none_of(s.reads, isShared))
      continue;
    // A few rows are best taken all at once: then what they share is read only once.
    tile[axis] = s.sizes[axis] <= registers / 2
                     ? s.sizes[axis]
                     : std::min(registers, s.machine.vectorRegisters / 4);
    registers /= tile[axis];
    // A second vector saves more loads than a second axis of rows would.
    if (vectors == 0) {
      vectors = std::min({registers, int64_t(s.nest.isReducing(vectorAxis) ? 2 : 3),
                          llvm::divideCeilSigned(s.sizes[vectorAxis], s.lanes)});
      registers /= vectors;
    }
  }
  if (countElements(tile) == 1)
    return nullptr;
  tile[vectorAxis] = s.lanes * vectors;
  schedule.inner = s.getLoopsAround(tile, vectorAxis, s.lanes);
  // Down the columns of a matrix that is several times the cache, with this much arithmetic between
  // the loads, the processor does not fetch far enough ahead by itself.
  if (!s.nest.isReducing(vectorAxis) && !s.fitsCache(s.countTouched(s.largest) / 4))
    schedule.prefetch = Loop{vectorAxis, BytesAhead / s.elementBytes};
  return "takes several rows at once, since they read the same numbers";
}

Pass createJamRowsPass(const Machine &machine) {
  return createRecipePass("jam-rows",
                          "Takes several rows at once through a reduction or a thin product",
                          jamRows, machine);
}

} // namespace toy
