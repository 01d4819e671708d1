// An update has one thread for each element. Memory is fast only when neighbouring threads touch
// neighbouring addresses, so a transposed read goes through a tile of shared memory: the block
// reads the tile along one axis, and uses it along the other.
#include "ch4/cloning/Cloning.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {

constexpr int64_t Tile = 32;
constexpr int64_t RowsAtOnce = gpu::BlockSize / Tile;

/// Clones the nest's region, but for the reads that `mapping` already has values for.
static void cloneBody(KernelBuilder &k, Block &body, ArrayRef<Value> indices, IRMapping &mapping) {
  mapping.map(body.getArguments(), indices);
  for (Operation &op : llvm::drop_end(body))
    if (!mapping.lookup(op.getResult()))
      k.insert(clone(op, mapping));
}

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

  // All of this clone but the staged reads is dead, and LLVM removes it.
  forEachInTile(/*isByColumn=*/true, [&](ArrayRef<Value> inTile, ArrayRef<Value> inNest) {
    IRMapping mapping;
    cloneBody(k, body, inNest, mapping);
    for (auto [read, tile] : llvm::zip(staged, tiles))
      k.store(mapping.lookup(read->getResult()), tile, inTile);
  });
  k.barrier();
  forEachInTile(/*isByColumn=*/false, [&](ArrayRef<Value> inTile, ArrayRef<Value> inNest) {
    IRMapping mapping;
    for (auto [read, tile] : llvm::zip(staged, tiles))
      mapping.map(read->getResult(), k.load(tile, inTile));
    cloneBody(k, body, inNest, mapping);
    k.storeElement(nest, mapping.lookupOrDefault(body.getTerminator().getOperand(0)), inNest);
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
