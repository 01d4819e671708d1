// The recipe for a large matrix product, C = A B.
//
// A tile of C stays in vector registers while the depth goes by, so that each element loaded feeds
// several multiply-adds. The loads must not wait for memory. So a box of B is first staged in the
// order in which it will be read, where it fits the level 2 cache. That is called packing.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

#include <numeric>

namespace toy {

using llvm::divideCeilSigned;

constexpr int64_t MinSide = 16; // Packing pays only if each packed number is used many times.

namespace {
struct ProductAxes {
  unsigned rows, depth, columns;
  /// Those along which B stays the same: the rows, and any of the batch that it is broadcast along.
  SmallVector<unsigned> sharing;
};
} // namespace

/// Where there are few rows, an axis of the batch that shares B will do for them.
static ProductAxes findProductAxes(const Survey &s, Value b) {
  unsigned rank = s.nest.getRank();
  ProductAxes axes{rank - 3, rank - 2, rank - 1};
  Axes ofB = findAxesUsed(s.nest).lookup(b);
  for (unsigned axis : llvm::seq(axes.depth))
    if (!ofB.contains(axis)) {
      axes.sharing.push_back(axis);
      axes.rows = s.sizes[axis] >= MinSide ? axis : axes.rows;
    }
  return axes;
}

/// Three quarters of the registers hold the tile, and the rest a row of B and an element of A.
static Shape chooseTile(const Survey &s, const ProductAxes &axes) {
  int64_t vectors = 3;
  // With many registers, a tile four vectors wide is as fast, and it may leave no ragged edge.
  if (s.machine.vectorRegisters >= 32 && s.sizes.back() % (3 * s.lanes) != 0 &&
      s.sizes.back() % (4 * s.lanes) == 0)
    vectors = 4;
  Shape tile(s.sizes.size(), 1);
  tile[axes.rows] = s.countTotals() / vectors;
  tile[axes.columns] = vectors * s.lanes;
  return tile;
}

/// What one thread has at hand.
static Shape chooseBox(const Survey &s, const ProductAxes &axes, ArrayRef<int64_t> tile) {
  constexpr int64_t MaxDepth = 256;
  constexpr int64_t MinRows = 32;
  const auto &[rows, depth, columns, sharing] = axes;
  Shape box(tile);
  box[depth] = divideEvenly(s.sizes[depth], divideCeilSigned(s.sizes[depth], MaxDepth), 1);
  int64_t panels = std::max<int64_t>(1, s.machine.level2CacheBytes / 2 /
                                            (box[depth] * tile[columns] * s.elementBytes));
  int64_t across = divideCeilSigned(s.sizes[columns], panels * tile[columns]);
  if (!s.nest.isStatic()) {
    box[rows] = 48 * tile[rows];
    // With one box of rows, the threads can only share out the columns.
    if (s.sizes[rows] <= box[rows])
      across = int64_t(llvm::alignTo(across, s.machine.threads));
    box[columns] = divideEvenly(s.sizes[columns], across, tile[columns]);
    return box;
  }

  // Every box of rows packs B again, so have only as many as give each thread an equal share.
  int64_t rowCount = 1;
  for (unsigned axis : sharing)
    rowCount *= box[axis] = s.sizes[axis];
  int64_t others = across * countElements(ArrayRef(s.sizes).drop_back(2)) / rowCount;
  int64_t wanted = countTasks(s.nest) > 1 ? std::lcm(s.machine.threads, others) / others : 1;
  bool isWide = 2 * rowCount < divideEvenly(s.sizes[columns], across, tile[columns]);
  int64_t down = isWide ? 1 : std::clamp<int64_t>(rowCount / MinRows, 1, wanted);
  unsigned cut = *llvm::find_if(
      sharing, [&](unsigned axis) { return axis == rows || s.sizes[axis] % down == 0; });
  box[cut] = divideEvenly(s.sizes[cut], down, tile[cut]);
  // With too few rows to go round, the threads share out the columns.
  box[columns] =
      divideEvenly(s.sizes[columns], across * divideCeilSigned(wanted, down), tile[columns]);
  return box;
}

/// The stride of a factor that is just a read.
static std::optional<int64_t> getStride(const Survey &s, Value factor, unsigned axis) {
  Operation *read = getDefiningOp(factor, memref::Load);
  return read ? getAccess(*read, *s.nest).getStride(s.nest.getIndex(axis)) : std::nullopt;
}

static bool isWorthPacking(const Survey &s, const ProductAxes &axes, bool liesAlongRows) {
  constexpr int64_t TableSide = 2048;
  const auto &[rows, depth, columns, sharing] = axes;
  if (s.sizes[depth] == 1 || s.sizes[rows] < MinSide)
    return false;
  // A packed product cannot take a table a few rows at a time, as its neighbours make or read them.
  // So there it must be a plain one, and wide.
  if (std::min(s.sizes[rows], std::max(s.sizes[depth], s.sizes[columns])) > TableSide)
    return rows + 1 == depth && s.sizes[columns] >= MinSide;
  // Unless a transposed B is packed, vectors have to go along the depth.
  return s.sizes[columns] >= (liesAlongRows ? MinSide : MinSide / 2);
}

static const char *packProduct(const Survey &s, Schedule &schedule) {
  constexpr int64_t RowsAtOnce = 8;
  auto factors = getFactors(s.nest);
  if (!factors)
    return nullptr;
  auto [a, b] = *factors;
  ProductAxes axes = findProductAxes(s, b);
  const auto &[rows, depth, columns, sharing] = axes;
  bool liesAlongRows = getStride(s, b, columns) == 1;
  if (!isWorthPacking(s, axes, liesAlongRows))
    return nullptr;
  bool isBAtHand =
      liesAlongRows && s.fitsCache(8 * multiplySizes(s.sizes[depth], s.sizes[columns]));
  if (isBAtHand || !isDefinedInside(a, *s.nest) || !isDefinedInside(b, *s.nest))
    return nullptr;

  Shape tile = chooseTile(s, axes);
  Shape box = chooseBox(s, axes, tile);
  LoopList list(s.sizes);
  for (unsigned axis : llvm::seq(depth))
    list.cut(axis, box[axis]);
  for (unsigned axis : {columns, depth})
    list.cut(axis, box[axis]);

  LoopList packB(list.left);
  for (unsigned axis : sharing)
    packB.left[axis] = 1;
  if (liesAlongRows)
    packB.cut(depth);
  packB.cut(columns, tile[columns]);
  // If B is transposed, the level 1 cache can follow only a few of the rows that it comes from.
  if (!liesAlongRows)
    packB.cut(columns, RowsAtOnce);
  packB.cut(depth);
  packB.unrollAndVectorize(columns, s.lanes);
  schedule.stages.push_back(makeStage(b, list.loops, packB.loops));

  for (unsigned axis : sharing)
    list.cut(axis, tile[axis]);
  // A strip of A is read along its rows, so it needs packing only if it lies the other way.
  if (getStride(s, a, depth) != 1) {
    LoopList packA(list.left);
    packA.left[columns] = 1;
    packA.cut(depth);
    packA.unrollAndVectorize(rows, s.lanes);
    schedule.stages.push_back(makeStage(a, list.loops, packA.loops));
  }
  list.cut(columns, tile[columns]);
  list.cut(depth);
  list.unrollAndVectorize(columns, s.lanes);
  schedule.inner = list.loops;
  return "packed, so that its operands stay in the cache";
}

Pass createPackProductsPass(const Machine &machine) {
  return createRecipePass(
      "pack-products", "Gives large matrix products packed operands and a tile of vector registers",
      packProduct, machine);
}

} // namespace toy
