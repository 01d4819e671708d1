// The recipe for a nest that reads a matrix transposed.
//
// Such a read jumps a whole row at each step. It uses one element of every cache line that it
// fetches, and if rows are a power of two long, those lines also evict one another. So each box
// is first staged, along memory, in a small buffer, and the jumping happens there.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

namespace toy {

/// A store fetches its cache line first, and here the processor cannot do that ahead of time. A
/// result too large to stay cached is better sent straight to memory, so long as that is in whole
/// lines.
static bool isWorthStreaming(const Survey &s, int64_t line) {
  constexpr int64_t MinBytes = 16 << 20;
  auto readsResult = [&](const Access &read) { return read.tensor == s.write.tensor; };
  return s.nest.isStatic() && s.nest.countPoints() >= MinBytes / s.elementBytes &&
         s.sizes.back() % line == 0 && ArrayRef(s.sizes) == getShapeOf(s.write.tensor.getType()) &&
         llvm::none_of(s.reads, readsResult);
}

static const char *tile(const Survey &s, Schedule &schedule) {
  constexpr int64_t Side = 32;
  std::optional<Transposition> found = findTransposition(s.nest);
  if (!found || std::min(s.sizes[found->rows], s.sizes[found->columns]) < Side / 2 ||
      s.nest.countPoints() <= 4 * Side * Side)
    return nullptr;
  auto [rows, columns, reads] = *found;
  int64_t line = CacheLineBytes / s.elementBytes;

  LoopList list(s.sizes);
  for (unsigned axis : llvm::seq(s.nest.getRank()))
    if (axis != rows && axis != columns)
      list.cut(axis);
  list.cut(rows, Side);
  list.cut(columns, Side);

  LoopList filling(list.left);
  filling.cut(columns);
  filling.cut(rows, line);
  filling.unrollAndVectorize(rows, s.lanes);
  for (Value read : reads)
    schedule.stages.push_back(makeStage(read, list.loops, filling.loops));

  list.cut(rows);
  list.cut(columns, line);
  list.unrollAndVectorize(columns, s.lanes);
  schedule.inner = list.loops;
  // The processor cannot guess where the next box is.
  if (!s.fitsCache(s.nest.countPoints() / 2))
    schedule.prefetch = Loop{columns, Side};
  schedule.streams = isWorthStreaming(s, line);
  return "tiled, because it reads a matrix transposed";
}

Pass createTilePass(const Machine &machine) {
  return createRecipePass("tile",
                          "Reads transposed matrices tile by tile, and prefetches the next tile",
                          tile, machine);
}

} // namespace toy
