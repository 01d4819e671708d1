// An update has one thread for each element. Memory is fast only when neighbouring threads touch
// neighbouring addresses, so a transposed read goes through a tile of shared memory: the block
// reads the tile along one axis, and uses it along the other.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {

constexpr int64_t Tile = 32;
constexpr int64_t RowsAtOnce = gpu::BlockSize / Tile;

static void buildTiled(KernelBuilder &k, Operation &nest, ArrayRef<Operation *> staged) {
  Shape sizes = nest::getSizes(nest);
  Block &body = nest.getBody();
  Values block =
      k.getBlock({llvm::divideCeilSigned(sizes[0], Tile), llvm::divideCeilSigned(sizes[1], Tile)});
  Values thread = k.delinearize(k.getThread(), {RowsAtOnce, Tile});
  // With one column to spare, the elements of a column lie in different banks.
  Values tiles;
  for (size_t i = 0; i < staged.size(); ++i)
    tiles.push_back(k.allocateShared({Tile, Tile + 1}));

  using TileVisitor = function_ref<void(ArrayRef<Value> inTile, ArrayRef<Value> inNest)>;
  auto forEachInTile = [&](bool isByColumn, TileVisitor visit) {
    for (int64_t first = 0; first < Tile; first += RowsAtOnce) {
      Values inTile = {k.add(thread[0], first), thread[1]};
      if (isByColumn)
        std::swap(inTile[0], inTile[1]);
      Values inNest = {k.add(k.multiply(block[0], Tile), inTile[0]),
                       k.add(k.multiply(block[1], Tile), inTile[1])};
      k.ifInside(inNest, sizes, [&] { visit(inTile, inNest); });
    }
  };

  forEachInTile(/*isByColumn=*/true, [&](ArrayRef<Value> inTile, ArrayRef<Value> inNest) {
    for (auto [element, tile] : llvm::zip(k.buildReads(body, inNest, staged), tiles))
      k.store(element, tile, inTile);
  });
  k.barrier();
  forEachInTile(/*isByColumn=*/false, [&](ArrayRef<Value> inTile, ArrayRef<Value> inNest) {
    Values elements(llvm::map_range(tiles, [&](Value tile) { return k.load(tile, inTile); }));
    k.storeElement(nest, k.buildElement(body, inNest, staged, elements), inNest);
  });
}

void buildUpdateKernel(KernelBuilder &k, Operation &nest) {
  Shape sizes = nest::getSizes(nest);
  SmallVector<Operation *> transposed = getReads(nest.getBody());
  llvm::erase_if(transposed, [](Operation *read) { return !findTransposedAxis(*read); });
  constexpr size_t MaxTiles = 4; // A block can count on 48 KiB of shared memory.
  if (sizes.size() == 2 && !transposed.empty())
    return buildTiled(k, nest, ArrayRef(transposed).take_front(MaxTiles));

  k.forEachThread(countElements(sizes), [&](Value position) {
    Values indices = k.delinearize(position, sizes);
    k.storeElement(nest, k.buildElement(nest.getBody(), indices), indices);
  });
}

} // namespace toy
