// The recipe for a nest that waits on memory, and has no neighbour to share its data with.
//
// A processor fetches only so far ahead in each run of addresses that it sees. With several runs
// going at once, more lines are on their way. So the nest takes a few distant rows together.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"

namespace toy {

static bool interleaveRows(const Survey &s, Schedule &schedule) {
  constexpr int64_t Rows = 4;
  if (schedule.inner.empty() || !schedule.stages.empty() || !s.nest.isStatic() ||
      s.work > CheapWork || s.fitsCache(s.countTouched(s.largest) / 16))
    return false;
  unsigned vectorAxis = schedule.inner.back().axis;
  auto takesOtherRows = [&](const Loop &loop) {
    return loop.isInTile() && loop.axis != vectorAxis;
  };
  if (s.getStride(s.largest, vectorAxis) != 1 || llvm::any_of(schedule.inner, takesOtherRows) ||
      (s.nest.isReduction() && !s.nest.isReducing(vectorAxis)))
    return false;

  for (unsigned axis : llvm::reverse(llvm::seq(s.nest.getRank()))) {
    if (s.sizes[axis] < Rows || s.getStride(s.largest, axis) * s.elementBytes < PageBytes)
      continue;
    Shape tile(s.sizes.size(), 1);
    tile[axis] = Rows;
    tile[vectorAxis] = s.lanes;
    schedule.inner = s.getLoopsAround(tile, vectorAxis, s.lanes);
    return true;
  }
  return false;
}

Pass createInterleaveRowsPass(const Machine &machine) {
  auto apply = [&machine](Function function) {
    Rewriter rewriter(function.getContext());
    for (const Group &group : getGroups(function.getBody())) {
      Nest nest = group.back();
      Schedule schedule = getSchedule(nest);
      if (group.size() == 1 && schedule.outer.empty() &&
          interleaveRows(Survey(nest, machine), schedule))
        choose("interleave-rows", nest, schedule,
               "takes several rows at once, so that memory is kept busy", rewriter);
    }
  };
  return {"interleave-rows", Pass::Optimization,
          "Takes several rows at once through a nest that waits on memory", onEachFunction(apply)};
}

} // namespace toy
