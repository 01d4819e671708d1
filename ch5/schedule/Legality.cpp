// Says whether a schedule is legal. The points of one nest do not depend on one another, so almost
// any order of its loops will do. What takes care is a group, in which one nest reads another.
#include "ch2/interp/Handlers.h"
#include "ch5/passes/Accesses.h"
#include "ch5/schedule/Ties.h"

#include <set>

namespace toy {

/// The loops have to come down to single points, and end in a tile that can be written out.
static const char *findFaultOfLoops(ArrayRef<Loop> loops, Shape left) {
  constexpr int64_t MaxTile = 1024;
  bool isInTile = false;
  std::set<std::pair<Loop::Kind, unsigned>> shared;
  for (const Loop &loop : loops) {
    if ((loop.kind == Loop::Block || loop.kind == Loop::Thread) &&
        !shared.emplace(loop.kind, loop.axis).second)
      return "workers of one kind share out an axis twice";
    if (loop.axis >= left.size() || loop.step < 1 || loop.kind == Loop::Parallel)
      return "an inner loop has no axis or no step, or is parallel";
    if ((isInTile && !loop.isInTile()) || (loop.kind == Loop::Vector && &loop != &loops.back()))
      return "unrolled loops must come last, but for one vector loop";
    if (isInTile = loop.isInTile(); isInTile && countElements(left) > MaxTile)
      return "the tile is too large";
    left[loop.axis] = std::min(left[loop.axis], loop.step);
  }
  return countElements(left) > 1 ? "the loops leave some points out" : nullptr;
}

static Shape cut(Shape sizes, ArrayRef<Loop> loops) {
  for (const Loop &loop : loops)
    sizes[loop.axis] = std::min(sizes[loop.axis], loop.step);
  return sizes;
}

static int64_t countWorkers(ArrayRef<int64_t> sizes, ArrayRef<Loop> loops) {
  return llvm::product_of(llvm::map_range(loops, [&](const Loop &loop) {
    return llvm::divideCeilSigned(sizes[loop.axis], loop.step);
  }));
}

static const char *findFaultOfReduction(Nest nest, ArrayRef<Loop> aroundTile) {
  if (llvm::any_of(aroundTile, [&](const Loop &loop) {
        return loop.kind != Loop::Serial && nest.isReducing(loop.axis);
      }))
    return "two threads would write one total";
  if (!isLongSum(nest) || aroundTile.empty() || !nest.isReducing(aroundTile.back().axis))
    return nullptr;
  int64_t length = cut(nest.getSizes(), aroundTile.drop_back())[aroundTile.back().axis];
  return length > TermsInBox * aroundTile.back().step ? "a long sum would lose accuracy" : nullptr;
}

static const char *findFaultOfStage(Nest nest, const Stage &stage, ArrayRef<Loop> aroundTile) {
  if (stage.operation + 1 >= countOperations(nest.getBody()) || stage.depth >= aroundTile.size())
    return "a stage needs an operation, and a loop to stand before";
  Value value = std::next(nest.getBody().begin(), stage.operation)->getResult();
  if (!isFloat(value.getType()))
    return "only a number can be staged";
  Shape sizes = cut(nest.getSizes(), aroundTile.take_front(stage.depth));
  Axes used = findAxesUsed(nest).lookup(value);
  for (unsigned axis : llvm::seq(nest.getRank()))
    sizes[axis] = used.contains(axis) ? sizes[axis] : 1;
  constexpr int64_t MaxStage = 1 << 20;
  return countElements(sizes) > MaxStage ? "the stage is too large"
                                         : findFaultOfLoops(stage.loops, sizes);
}

/// The threads of a block run the same code, and meet at a barrier after a stage.
static const char *findFaultOfKernel(Nest nest, const Schedule &schedule) {
  auto isBlock = [](const Loop &loop) { return loop.kind == Loop::Block; };
  auto isThread = [](const Loop &loop) { return loop.kind == Loop::Thread; };
  auto isShared = [&](const Loop &loop) { return isBlock(loop) || isThread(loop); };
  ArrayRef<Loop> loops = schedule.inner;
  if (llvm::none_of(loops, isShared))
    return nullptr;
  ArrayRef<Loop> blocks = loops.take_while(isBlock);
  Shape block = cut(nest.getSizes(), blocks);
  auto sharesOutWell = [&](ArrayRef<Loop> inBlock) {
    ArrayRef<Loop> before = inBlock.take_until(isShared);
    ArrayRef<Loop> threads = inBlock.drop_front(before.size()).take_while(isThread);
    if (threads.empty() ||
        llvm::any_of(inBlock.drop_front(before.size() + threads.size()), isShared))
      return false;
    return blocks.empty() ? before.empty()
                          : countWorkers(cut(block, before), threads) <= MaxThreads;
  };
  auto isStagedWell = [&](const Stage &stage) {
    return !blocks.empty() && stage.depth == blocks.size() && sharesOutWell(stage.loops);
  };
  return sharesOutWell(loops.drop_front(blocks.size())) &&
                 llvm::all_of(schedule.stages, isStagedWell)
             ? nullptr
             : "a kernel needs its blocks first, then its stages, and one set of threads that fits "
               "a block";
}

static const char *findFaultOfInnerLoops(Nest nest, const Schedule &schedule) {
  if (schedule.inner.empty())
    return schedule.stages.empty() ? nullptr
                                   : "a stage needs an operation, and a loop to stand before";
  ArrayRef<Loop> aroundTile = ArrayRef(schedule.inner).take_until(std::mem_fn(&Loop::isInTile));
  const char *fault = findFaultOfLoops(schedule.inner, nest.getSizes());
  fault = fault ? fault : findFaultOfReduction(nest, aroundTile);
  for (const Stage &stage : schedule.stages)
    fault = fault ? fault : findFaultOfStage(nest, stage, aroundTile);
  return fault ? fault : findFaultOfKernel(nest, schedule);
}

const char *findFaultOfGroup(ArrayRef<Nest> group, ArrayRef<Loop> outer) {
  for (Nest nest : group.drop_back()) {
    auto isOutside = [&](OpOperand &use) {
      return llvm::none_of(group, [&](Nest other) { return other->isAncestorOf(use.getOwner()); });
    };
    if (nest->getNumResults() > 0 && !nest->getResult().allUses(isOutside))
      return "a reduction would be used before it is finished";
    if (!getSchedule(nest).outer.empty() || getSchedule(nest).producers > 0)
      return "a producer has outer loops of its own";
  }
  DenseMap<std::pair<size_t, unsigned>, unsigned> rootAxes; // For each axis of each nest.
  for (const Loop &loop : outer) {
    Ties ties = inferTies(group, loop.axis);
    if (ties.fault)
      return ties.fault;
    for (auto [member, tie] : llvm::enumerate(ties.nests))
      if (rootAxes.try_emplace({member, tie.axis}, loop.axis).first->second != loop.axis)
        return "one axis of a producer would follow two of the root's";
  }
  return nullptr;
}

const char *findFault(Nest nest, const Schedule &schedule) {
  Axes cut;
  bool isInTask = false;
  for (const Loop &loop : schedule.outer) {
    isInTask |= loop.kind == Loop::Serial;
    if (loop.axis >= nest.getRank() || loop.step < 1 ||
        (loop.kind != Loop::Serial &&
         (loop.kind != Loop::Parallel || isInTask || cut.contains(loop.axis))))
      return "the outer loops must be parallel ones, on different axes, and then serial ones";
    cut.add(Axes::only(loop.axis));
  }
  if (auto tasks = llvm::count_if(schedule.outer,
                                  [](const Loop &loop) { return loop.kind == Loop::Parallel; });
      !nest.isStatic() && tasks > (schedule.grain > 0 ? 1 : 0))
    return "with a size that is found at run time, only one loop can be parallel, and it needs a "
           "grain";
  Group group = getGroup(nest, schedule.producers);
  if (group.size() <= schedule.producers)
    return "the producers must stand just before the nest";
  const char *fault = findFaultOfInnerLoops(nest, schedule);
  return fault || group.size() == 1 ? fault : findFaultOfGroup(group, schedule.outer);
}

void checkSchedule(Nest nest) {
  if (const char *fault = findFault(nest, getSchedule(nest)))
    failInternally(Twine("has a schedule that is not legal: ") + fault);
}

} // namespace toy
