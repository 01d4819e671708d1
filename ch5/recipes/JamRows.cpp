// The recipe for a reduction whose rows read some of the same numbers, such as a product with a
// vector or with a thin matrix. It takes several rows at once, so that one load serves them all.
// The textbook name is unroll and jam.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

#include <cmath>

namespace toy {

/// The axes along which a vector that is loaded stays the same.
static SmallVector<unsigned> findSharingAxes(const Survey &s, unsigned vectorAxis) {
  return llvm::filter_to_vector(s.nest.getParallelAxes(), [&](unsigned axis) {
    return s.sizes[axis] > 1 && llvm::any_of(s.reads, [&](const Access &read) {
             return s.getStride(read, axis) == 0 && s.getStride(read, vectorAxis) != 0;
           });
  });
}

static Shape chooseRows(const Survey &s, ArrayRef<unsigned> sharing, unsigned vectorAxis) {
  Shape tile(s.sizes.size(), 1);
  int64_t registers = s.countTotals();
  for (unsigned axis : sharing) {
    // A few rows are best taken all at once: then what they share is read only once.
    tile[axis] = s.sizes[axis] <= registers / 2
                     ? s.sizes[axis]
                     : std::min(registers, s.machine.vectorRegisters / 4);
    registers /= tile[axis];
    // A second vector saves more loads than a second axis of rows would.
    if (axis == sharing.front()) {
      tile[vectorAxis] = std::min({registers, int64_t(s.nest.isReducing(vectorAxis) ? 2 : 3),
                                   llvm::divideCeilSigned(s.sizes[vectorAxis], s.lanes)});
      registers /= tile[vectorAxis];
    }
  }
  return tile;
}

/// With vectors along the depth of a product, its rows and its columns both share them.
static Shape chooseSquare(const Survey &s, unsigned rows, unsigned columns) {
  auto side = int64_t(std::ceil(std::sqrt(s.countTotals())));
  Shape tile(s.sizes.size(), 1);
  tile[columns] = divideEvenly(s.sizes[columns], llvm::divideCeilSigned(s.sizes[columns], side), 1);
  tile[rows] = std::min(s.sizes[rows], s.countTotals() / tile[columns]);
  return tile;
}

static const char *jamRows(const Survey &s, Schedule &schedule) {
  constexpr int64_t MinPoints = 1 << 10; // Fewer do not repay compiling the copies.
  constexpr int64_t BytesAhead = 1024;

  if (!s.nest.isReduction() || s.nest.countPoints() < MinPoints || s.work > CheapWork)
    return nullptr;
  unsigned vectorAxis = s.chooseVectorAxis();
  SmallVector<unsigned> sharing = findSharingAxes(s, vectorAxis);
  if (sharing.empty())
    return nullptr;
  Shape tile = s.nest.isReducing(vectorAxis) && sharing.size() > 1
                   ? chooseSquare(s, sharing.end()[-2], sharing.back())
                   : chooseRows(s, sharing, vectorAxis);
  tile[vectorAxis] *= s.lanes;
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
