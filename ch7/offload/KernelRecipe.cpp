// A nest that is no reduction has one thread for each element. Memory is fast only when
// neighbouring threads touch neighbouring addresses, so a transposed read is staged in shared
// memory: the block reads a square along one axis, and uses it along the other.
#include "ch5/recipes/Recipe.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {

constexpr int64_t SquareSide = 32;

/// The threads of a block take a few lines of a square at a time.
static Loops sweepSquare(unsigned lines, unsigned along) {
  return {{lines, gpu::BlockSize / SquareSide}, {lines, 1, Loop::Thread}, {along, 1, Loop::Thread}};
}

Schedule chooseKernelSchedule(Nest nest) {
  Schedule schedule;
  std::optional<Transposition> found = nest.getRank() == 2 ? findTransposition(nest) : std::nullopt;
  for (unsigned axis : llvm::seq(nest.getRank())) {
    bool isSide = found && (axis == found->rows || axis == found->columns);
    schedule.inner.push_back({axis, isSide ? SquareSide : 1, found ? Loop::Block : Loop::Thread});
  }
  if (!found)
    return schedule;
  for (Value read : found->reads)
    schedule.stages.push_back(
        makeStage(read, schedule.inner, sweepSquare(found->columns, found->rows)));
  schedule.inner.append(sweepSquare(found->rows, found->columns));
  return schedule;
}

} // namespace toy
