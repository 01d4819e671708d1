// The recipe for a large matrix product, C = A B.
//
// A tile of C stays in vector registers while the depth goes by, so that each element loaded feeds
// several multiply-adds. The loads must not wait for memory. So a block of B is first staged in the
// order in which it will be read, where it fits the level 2 cache. That is called packing.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

#include <numeric>

namespace toy {

using llvm::divideCeilSigned;

constexpr unsigned Rows = 0;
constexpr unsigned Depth = 1;
constexpr unsigned Columns = 2;

/// Three quarters of the registers hold the tile, and the rest a row of B and an element of A.
static Shape chooseTile(const Survey &s) {
  int64_t columns = 3 * s.lanes;
  // With many registers, a tile two vectors wide is as fast, and it may leave no ragged edge.
  if (s.machine.vectorRegisters >= 32 && s.sizes[Columns] % (2 * s.lanes) == 0 &&
      s.sizes[Columns] % columns != 0)
    columns = 2 * s.lanes;
  return {s.machine.vectorRegisters / 4, 1, columns};
}

/// What one thread has at hand.
static Shape chooseBlock(const Survey &s, ArrayRef<int64_t> tile) {
  constexpr int64_t MaxDepth = 256;
  constexpr int64_t MinRows = 32;
  int64_t depth = divideEvenly(s.sizes[Depth], divideCeilSigned(s.sizes[Depth], MaxDepth), 1);
  int64_t panels = std::max<int64_t>(1, s.machine.level2CacheBytes / 2 /
                                            (depth * tile[Columns] * s.elementBytes));
  int64_t across = divideCeilSigned(s.sizes[Columns], panels * tile[Columns]);
  // Every block of rows packs B again, so have only as many as give each thread an equal share.
  int64_t down = countTasks(s.nest) > 1 ? std::lcm(s.machine.threads, across) / across : 1;
  down = std::clamp<int64_t>(s.sizes[Rows] / MinRows, 1, down);
  return {divideEvenly(s.sizes[Rows], down, tile[Rows]), depth,
          divideEvenly(s.sizes[Columns], across, tile[Columns])};
}

/// The stride of a factor that is just a read.
static std::optional<int64_t> getStride(const Survey &s, Value factor, unsigned axis) {
  Operation *read = getDefiningOp(factor, memref::Load);
  return read ? getAccess(*read, *s.nest).getStride(s.nest.getIndex(axis)) : std::nullopt;
}

static const char *packProduct(const Survey &s, Schedule &schedule) {
  // Packing pays only if each packed number is used many times.
  constexpr int64_t MinSide = 16;
  auto factors = getFactors(s.nest);
  if (!factors || s.sizes[Depth] == 1 || std::min(s.sizes[Rows], s.sizes[Columns]) < MinSide)
    return nullptr;
  auto [a, b] = *factors;
  bool isBAtHand =
      getStride(s, b, Columns) == 1 && s.fitsCache(8 * s.sizes[Depth] * s.sizes[Columns]);
  if (isBAtHand || !isDefinedInside(a, *s.nest) || !isDefinedInside(b, *s.nest))
    return nullptr;

  Shape tile = chooseTile(s);
  Shape block = chooseBlock(s, tile);
  LoopList list(s.sizes);
  for (unsigned axis : {Rows, Columns, Depth})
    list.cut(axis, block[axis]);

  LoopList packB({1, list.left[Depth], list.left[Columns]});
  if (getStride(s, b, Columns) == 1)
    packB.cut(Depth);
  packB.cut(Columns, tile[Columns]);
  packB.cut(Depth);
  packB.unrollAndVectorize(Columns, s.lanes);
  schedule.stages.push_back(makeStage(b, list.loops, packB.loops));

  list.cut(Rows, tile[Rows]);
  // A strip of A is read along its rows, so it needs packing only if it lies the other way.
  if (getStride(s, a, Depth) != 1) {
    LoopList packA({list.left[Rows], list.left[Depth], 1});
    packA.cut(Depth);
    packA.unrollAndVectorize(Rows, s.lanes);
    schedule.stages.push_back(makeStage(a, list.loops, packA.loops));
  }
  list.cut(Columns, tile[Columns]);
  list.cut(Depth);
  list.unrollAndVectorize(Columns, s.lanes);
  schedule.inner = list.loops;
  return "packed, so that its operands stay in the cache";
}

Pass createPackProductsPass(const Machine &machine) {
  return createRecipePass(
      "pack-products", "Gives large matrix products packed operands and a tile of vector registers",
      packProduct, machine);
}

} // namespace toy
