// The recipe that shares a group among the threads. It puts parallel loops around those that it
// finds.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"
#include "ch5/schedule/Ties.h"

#include <cmath>

namespace toy {

using llvm::divideCeilSigned;

/// In a product, each number that is loaded serves a whole tile of vectors.
static double estimateTotalWork(Nest nest) {
  Shape sizes = nest.getSizes();
  auto work = double(estimateWork(nest));
  if (nest.getBody().begin()->is(nest::Yield))
    work = 1.0 / 8; // It only fills.
  if (getFactors(nest))
    work = 1.0 / 8 + 1 / double(sizes[sizes.size() - 3]) + 1 / double(sizes.back());
  return work * double(nest.countPoints());
}

constexpr double MinTaskWork = 50'000; // Less does not repay handing it to another thread.

int64_t countTasks(ArrayRef<Nest> group) {
  double work = llvm::sum_of(llvm::map_range(group, estimateTotalWork));
  return int64_t(llvm::bit_floor(uint64_t(std::clamp(work / MinTaskWork, 1.0, double(MaxTasks)))));
}

constexpr double MinWorkOfTotal = 128; // Less does not repay a task's own copy of a total.

int64_t limitParts(ArrayRef<Nest> group, const Ties &ties, int64_t wanted) {
  for (auto [nest, tie] : llvm::zip(group, ties.nests))
    if (nest.isReducing(tie.axis)) {
      double workOfTotal = estimateTotalWork(nest) / double(countElements(nest.getResultSizes()));
      // A second thread gains so much that it may cost more.
      double parts =
          std::max(workOfTotal / MinWorkOfTotal, workOfTotal >= MinWorkOfTotal / 4 ? 2.0 : 1.0);
      wanted = int64_t(llvm::bit_floor(uint64_t(std::min(parts, double(wanted)))));
    }
  return wanted;
}

static int64_t getUnitOfTask(Nest nest, unsigned axis) {
  constexpr int64_t MinRow = 128; // Two threads should not write the same cache lines.
  bool cutsRows = getStrides(nest.getSizes())[axis] == 1 && getSchedule(nest).stages.empty();
  return cutsRows ? int64_t(llvm::alignTo(MinRow, getUnit(nest, axis))) : getUnit(nest, axis);
}

/// Takes the axes in the order of their loops, the reducing ones last, until it has tasks enough.
static Loops chooseTasks(ArrayRef<Nest> group, const Schedule &schedule, int64_t wanted) {
  Nest root = group.back();
  Loops loops = group.size() > 1 ? schedule.outer : schedule.inner;
  if (group.size() == 1 && loops.empty())
    loops = getPlainLoops(root);
  Loops order = loops;
  std::ranges::stable_partition(order,
                                [&](const Loop &loop) { return !root.isReducing(loop.axis); });

  Shape sizes = root.getSizes();
  LoopList list(sizes);
  // So many tasks can do without copies of the totals. A packed product has balanced its own.
  int64_t enough = schedule.stages.empty() ? 8 : 2;
  if (root.getParallelAxes().empty())
    enough = wanted;
  int64_t tasks = 1;
  for (const Loop &loop : order) {
    int64_t size = sizes[loop.axis];
    if (loop.isInTile() || list.left[loop.axis] < size ||
        (root.isReducing(loop.axis) && tasks >= enough))
      continue;
    int64_t unit = group.size() > 1 ? loop.step : getUnitOfTask(root, loop.axis);
    int64_t step = divideEvenly(
        size, limitParts(group, inferTies(group, loop.axis), divideCeilSigned(wanted, tasks)),
        unit);
    list.cut(loop.axis, step, Loop::Parallel);
    tasks *= divideCeilSigned(size, step);
    if (2 * tasks > wanted)
      break;
  }
  return list.loops;
}

/// How many tasks there are is left to the run.
static Loops chooseAxisForRun(Nest nest, const Schedule &schedule) {
  constexpr int64_t FewTotals = 64;
  constexpr int64_t FewTasks = 8;
  Loops order = schedule.inner.empty() ? getPlainLoops(nest) : schedule.inner;
  if (schedule.producers > 0)
    order = schedule.outer;
  std::ranges::stable_partition(order,
                                [&](const Loop &loop) { return !nest.isReducing(loop.axis); });
  // An axis that is sure to be short would leave most threads idle, so it comes after the others.
  Loop *firstReducing =
      llvm::find_if(order, [&](const Loop &loop) { return nest.isReducing(loop.axis); });
  std::stable_partition(order.begin(), firstReducing, [&](const Loop &loop) {
    return nest.getSizes()[loop.axis] >= FewTasks * getUnitOfTask(nest, loop.axis);
  });
  for (const Loop &loop : order) {
    int64_t unit = getUnitOfTask(nest, loop.axis);
    // Each task would have totals of its own, so it needs terms enough to repay them.
    if (nest.isReducing(loop.axis) && countElements(nest.getResultSizes()) > FewTotals)
      unit = int64_t(llvm::alignTo(int64_t(MinWorkOfTotal), unit));
    if (!loop.isInTile() && nest.getSizes()[loop.axis] > unit)
      return {{loop.axis, unit, Loop::Parallel}};
  }
  return {};
}

static void parallelize(Function function) {
  Rewriter rewriter(function.getContext());
  for (const Group &group : getGroups(function.getBody())) {
    Nest root = group.back();
    Schedule schedule = getSchedule(root);
    if (!schedule.outer.empty() && schedule.outer.front().kind == Loop::Parallel)
      continue;
    int64_t wanted = countTasks(group);
    Loops tasks;
    if (wanted > 1)
      tasks =
          root.isStatic() ? chooseTasks(group, schedule, wanted) : chooseAxisForRun(root, schedule);
    if (tasks.empty()) {
      rewriter.notifyDeclined("parallelize", *root,
                              wanted > 1 ? "it has no axis long enough to split"
                                         : "too little work to share");
      continue;
    }
    if (!root.isStatic())
      schedule.grain =
          int64_t(std::ceil(MinTaskWork * double(root.countPoints()) / estimateTotalWork(root)));
    schedule.outer.insert(schedule.outer.begin(), tasks.begin(), tasks.end());
    rewriter.setInsertionPoint(*root);
    setSchedule(root, schedule, rewriter);
    rewriter.notifyApplied("parallelize", root->getLoc());
  }
}

Pass createParallelizePass() {
  return {"parallelize", Pass::Optimization,
          "Cuts the nests that have work enough into tasks for several threads",
          onEachFunction(parallelize)};
}

} // namespace toy
