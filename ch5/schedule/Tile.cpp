// Tiles the updates that read a matrix transposed.
//
// Such a read jumps a whole row at each step. It uses one element of every cache line that it
// fetches, and if rows are a power of two long, those lines also evict one another. So each tile is
// first copied, along memory, into a small buffer, and the jumping happens there.
//
// The processor cannot guess where the next tile is, so each tile prefetches the one beside it.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {

constexpr int64_t Tile = 32;
constexpr int64_t CacheLine = 8; // In elements.

namespace {

class Tiler {
public:
  Tiler(Scheduler &s, Operation &nest, size_t rowAxis, bool prefetches)
      : s(s), nest(nest), rowAxis(rowAxis), columnAxis(getInnermostAxis(nest::getSizes(nest))),
        prefetches(prefetches) {
    constexpr size_t MaxStaged = 4;
    for (Operation *read : getReads(nest.getBody()))
      (findTransposedAxis(*read) == rowAxis && staged.size() < MaxStaged ? staged : direct)
          .push_back(read);
  }

  void buildTask(Ranges ranges) {
    // The spare line spreads a column over the cache's sets.
    for (size_t i = 0; i < staged.size(); ++i)
      tiles.push_back(s.allocate(memref::Alloca, {Tile, Tile + CacheLine}));
    Range rows = std::exchange(ranges[rowAxis], s.getRange(1));
    Range columns = std::exchange(ranges[columnAxis], s.getRange(1));
    s.forEachPoint(ranges, [&](ArrayRef<Value> otherIndices) {
      indices = Values(otherIndices);
      s.forEachChunk(rows, Tile, [&](Range someRows) {
        s.forEachChunk(columns, Tile, [&](Range someColumns) {
          fillTiles(someRows, someColumns);
          useTiles(someRows, someColumns);
        });
      });
    });
  }

private:
  void fillTiles(Range rows, Range columns) {
    s.forEachPoint(columns, [&](ArrayRef<Value> column) {
      indices[columnAxis] = column.front();
      prefetchNextTile(rowAxis, rows);
      s.forEachPoint(rows, [&](ArrayRef<Value> row) {
        indices[rowAxis] = row.front();
        for (auto [element, tile] : llvm::zip(s.buildReads(nest.getBody(), indices, staged), tiles))
          s.store(element, tile, getPlaceInTile(rows, columns));
      });
    });
  }

  void useTiles(Range rows, Range columns) {
    s.forEachPoint(rows, [&](ArrayRef<Value> row) {
      indices[rowAxis] = row.front();
      prefetchNextTile(columnAxis, columns);
      s.forEachPoint(columns, [&](ArrayRef<Value> column) {
        indices[columnAxis] = column.front();
        Values place = getPlaceInTile(rows, columns);
        Values elements(llvm::map_range(tiles, [&](Value tile) { return s.load(tile, place); }));
        s.storeElement(nest, s.buildElement(nest.getBody(), indices, staged, elements), indices);
      });
    });
  }

  Values getPlaceInTile(Range rows, Range columns) {
    return {s.subtract(indices[columnAxis], columns.lower),
            s.subtract(indices[rowAxis], rows.lower)};
  }

  /// Asks for what a loop over `range` of `axis` will touch one tile further on.
  void prefetchNextTile(size_t axis, Range range) {
    if (!prefetches)
      return;
    Value lastColumn = s.index(nest::getSizes(nest)[columnAxis] - 1);
    s.forEachChunk(range, CacheLine, [&](Range line) {
      Values ahead = indices;
      ahead[axis] = line.lower;
      ahead[columnAxis] = s.min(s.add(ahead[columnAxis], Tile), lastColumn);
      for (Value element : s.buildReads(nest.getBody(), ahead, axis == rowAxis ? staged : direct)) {
        s.create(memref::Prefetch, element.getDefiningOp()->getOperands());
        s.eraseOp(*element.getDefiningOp());
      }
      if (axis == columnAxis)
        s.create(memref::Prefetch, concatenate(nest.getOperand(), s.addOffsets(nest, ahead)));
    });
  }

  Scheduler &s;
  Operation &nest;
  size_t rowAxis;    // Along this one the staged reads are contiguous,
  size_t columnAxis; // and along this one the result is.
  bool prefetches;
  SmallVector<Operation *> staged, direct;
  Values tiles;
  Values indices; // Of the point being built.
};

} // namespace

static void tileTransposes(Function function, const Machine &machine) {
  Scheduler s(function);
  nest::walkNests(function.getBody(), [&](Operation &op) {
    std::optional<unsigned> rowAxis =
        op.is(nest::UpdateInto) ? findTransposedAxis(op.getBody()) : std::nullopt;
    if (!rowAxis)
      return;
    Shape sizes = nest::getSizes(op);
    constexpr int64_t MinSide = 16;
    if (std::min(sizes[*rowAxis], sizes[getInnermostAxis(sizes)]) < MinSide ||
        countElements(sizes) <= 4 * Tile * Tile)
      return s.notifyDeclined("tile", op, "it is small or thin enough as it is");

    s.setInsertionPoint(op);
    Split split(op, *rowAxis == 0 ? Tile : 1);
    bool prefetches = countElements(sizes) * int64_t(sizeof(double)) > machine.level2CacheBytes;
    s.forEachTask(split.tasks, [&](Value task) {
      Tiler(s, op, *rowAxis, prefetches).buildTask(split.getRanges(s, task));
    });
    s.eraseOp(op);
    s.notifyApplied("tile", s.getLoc());
  });
}

Pass createTilePass(const Machine &machine) {
  return {"tile", Pass::Optimization,
          "Reads transposed matrices tile by tile, and prefetches the next tile",
          onEachFunction([&machine](Function function) { tileTransposes(function, machine); })};
}

} // namespace toy
