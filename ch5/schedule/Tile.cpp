// Tiles the updates that read a matrix transposed.
//
// Such a read jumps a whole row at each step. It uses one element of every cache line that it
// fetches, and if rows are a power of two long, those lines also evict one another. So each tile is
// first copied, along memory, into a small buffer, and the jumping happens there.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {

constexpr int64_t TileRows = 32;
constexpr int64_t TileColumns = 64;
constexpr int64_t Padding = 8; // One cache line, so that a column spreads over the cache's sets.

namespace {

class Tiler {
public:
  Tiler(Scheduler &s, Operation &nest, size_t rowAxis)
      : s(s), nest(nest), rowAxis(rowAxis), columnAxis(getInnermostAxis(nest::getSizes(nest))),
        staged(getReads(nest.getBody())) {
    constexpr size_t MaxStaged = 4;
    llvm::erase_if(staged, [&](Operation *read) { return findTransposedAxis(*read) != rowAxis; });
    staged.truncate(std::min(staged.size(), MaxStaged));
  }

  void buildTask(Ranges ranges) {
    for (size_t i = 0; i < staged.size(); ++i)
      tiles.push_back(s.allocate(memref::Alloca, {TileColumns, TileRows + Padding}));
    Range rows = std::exchange(ranges[rowAxis], s.getRange(1));
    Range columns = std::exchange(ranges[columnAxis], s.getRange(1));
    s.forEachPoint(ranges, [&](ArrayRef<Value> otherIndices) {
      s.forEachChunk(rows, TileRows, [&](Range someRows) {
        s.forEachChunk(columns, TileColumns, [&](Range someColumns) {
          buildTile(Values(otherIndices), someRows, someColumns);
        });
      });
    });
  }

private:
  void buildTile(Values indices, Range rows, Range columns) {
    auto moveTo = [&](Value row, Value column) {
      indices[rowAxis] = row;
      indices[columnAxis] = column;
      return Values{s.subtract(column, columns.lower), s.subtract(row, rows.lower)};
    };
    s.forEachPoint({columns, rows}, [&](ArrayRef<Value> point) {
      Values inTile = moveTo(point[1], point[0]);
      for (auto [element, tile] : llvm::zip(s.buildReads(nest.getBody(), indices, staged), tiles))
        s.store(element, tile, inTile);
    });
    s.forEachPoint({rows, columns}, [&](ArrayRef<Value> point) {
      Values inTile = moveTo(point[0], point[1]);
      Values elements(llvm::map_range(tiles, [&](Value tile) { return s.load(tile, inTile); }));
      s.storeElement(nest, s.buildElement(nest.getBody(), indices, staged, elements), indices);
    });
  }

  Scheduler &s;
  Operation &nest;
  size_t rowAxis;    // Along this one the staged reads are contiguous,
  size_t columnAxis; // and along this one the result is.
  SmallVector<Operation *> staged;
  Values tiles;
};

} // namespace

void tileTransposes(Function function) {
  Scheduler s(function);
  function.walk([&](Operation &op) {
    std::optional<unsigned> rowAxis =
        op.is(nest::UpdateInto) ? findTransposedAxis(op.getBody()) : std::nullopt;
    if (!rowAxis)
      return;
    Shape sizes = nest::getSizes(op);
    constexpr int64_t MinSide = 16;
    if (std::min(sizes[*rowAxis], sizes[getInnermostAxis(sizes)]) < MinSide ||
        countElements(sizes) <= 2 * TileRows * TileColumns)
      return s.notifyDeclined("tile", op, "it is small or thin enough as it is");

    s.setInsertionPoint(op);
    Split split(op, *rowAxis == 0 ? TileRows : 1);
    s.forEachTask(split.tasks,
                  [&](Value task) { Tiler(s, op, *rowAxis).buildTask(split.getRanges(s, task)); });
    s.eraseOp(op);
    s.notifyApplied("tile", s.getLoc());
  });
}

} // namespace toy
