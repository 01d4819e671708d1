// toyc with dice in place of its recipes. It draws schedules blindly, and keeps each that the
// legality check lets through. So if a result changes, the check or the emitter is wrong.
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Gatherer.h"
#include "ch7/Chapter7.h"
#include "ch7/targets/Passes.h"
#include "ch7/tools/Tools7.h"

#include "docs/exercises/Exercise.h"

#include <random>

namespace toy {
namespace {

class Dice {
public:
  Dice(Function function, int64_t seed) : function(function), builder(function), engine(seed) {}

  void scheduleForCpu();
  void scheduleForGpu();

private:
  int64_t draw(int64_t least, int64_t most) {
    return std::uniform_int_distribution(least, most)(engine);
  }
  bool chance(int percent) { return draw(1, 100) <= percent; }
  SmallVector<unsigned> shuffleAxes(size_t rank);
  void cutSome(LoopList &list, int percent, Loop::Kind kind = Loop::Serial);
  void finishLoops(LoopList &list);
  void drawStages(Nest nest, Schedule &schedule, function_ref<size_t()> drawDepth,
                  function_ref<void(LoopList &)> drawLoops);
  void drawGroup(Nest root, Gatherer &gatherer, DenseSet<Operation *> &taken);
  /// Draws until a schedule is legal, or gives up.
  void setLegal(Nest nest, function_ref<Schedule()> drawSchedule);

  Function function;
  LoopBuilder builder;
  std::mt19937_64 engine;
};

SmallVector<unsigned> Dice::shuffleAxes(size_t rank) {
  SmallVector<unsigned> axes = llvm::to_vector(llvm::seq(unsigned(rank)));
  std::ranges::shuffle(axes, engine);
  return axes;
}

void Dice::cutSome(LoopList &list, int percent, Loop::Kind kind) {
  for (unsigned axis : shuffleAxes(list.left.size()))
    if (chance(percent))
      list.cut(axis, draw(1, chance(50) ? 5 : list.left[axis]), kind);
}

void Dice::finishLoops(LoopList &list) {
  cutSome(list, 40);
  cutSome(list, 30);
  for (int64_t room = 16; unsigned axis : shuffleAxes(list.left.size())) {
    list.cut(axis, chance(50) ? 1 : draw(1, room));
    room = std::max<int64_t>(1, room / list.left[axis]);
  }
  cutSome(list, 20, Loop::Unrolled);
  if (!list.left.empty())
    list.unrollAndVectorize(shuffleAxes(list.left.size()).front(), draw(1, 8));
}

void Dice::drawStages(Nest nest, Schedule &schedule, function_ref<size_t()> drawDepth,
                      function_ref<void(LoopList &)> drawLoops) {
  DenseMap<Value, Axes> used = findAxesUsed(nest);
  for (auto [place, op] : llvm::enumerate(llvm::drop_end(nest.getBody()))) {
    if (!chance(op.is(memref::Load) ? 25 : 5) || schedule.stages.size() == 3)
      continue;
    size_t depth = drawDepth();
    LoopList list(nest.getSizes());
    for (const Loop &loop : ArrayRef(schedule.inner).take_front(depth))
      list.cut(loop.axis, loop.step);
    for (auto [axis, size] : llvm::enumerate(list.left))
      size = used.lookup(op.getResult()).contains(axis) ? size : 1;
    if (countElements(list.left) > 1000)
      continue;
    // The same first step as the reader's makes panels.
    list.loops.clear();
    for (const Loop &loop : ArrayRef(schedule.inner).drop_front(depth).take_front(draw(0, 2)))
      if (loop.kind == Loop::Serial)
        list.cut(loop.axis, loop.step);
    drawLoops(list);
    schedule.stages.push_back({unsigned(place), unsigned(depth), list.loops});
  }
}

void Dice::setLegal(Nest nest, function_ref<Schedule()> drawSchedule) {
  for (int tries = 0; tries < 30; ++tries)
    if (Schedule schedule = drawSchedule(); !findFault(nest, schedule))
      return setSchedule(nest, schedule, builder);
}

void Dice::drawGroup(Nest root, Gatherer &gatherer, DenseSet<Operation *> &taken) {
  if (chance(20) && root.getDestination() && !root.isReduction() && coversMost(root) &&
      !getDefiningOp(root.getDestination(), memref::Alloca) && !root->getParentOp())
    gatherer.giveNewBuffer(root);
  auto drawOuter = [&] {
    LoopList list(root.getSizes());
    if (root.isStatic())
      cutSome(list, 40, Loop::Parallel);
    else if (chance(60))
      list.cut(shuffleAxes(root.getRank()).front(), draw(1, 5), Loop::Parallel);
    cutSome(list, 40);
    return list.loops;
  };
  Group group = gatherer.gather(root, [&](ArrayRef<Nest>) { return chance(85); });
  // The longest group that some outer loops suit.
  for (; group.size() > 1; group.erase(group.begin()))
    for (int tries = 0; tries < 8; ++tries) {
      Schedule schedule = getSchedule(root);
      schedule.outer = drawOuter();
      schedule.grain = root.isStatic() ? 0 : draw(1, 8);
      schedule.producers = group.size() - 1;
      if (schedule.outer.empty() || findFaultOfGroup(group, schedule.outer))
        continue;
      gatherer.bringTogether(group);
      for (Nest nest : group)
        taken.insert(&*nest);
      return setSchedule(root, schedule, builder);
    }
  Schedule schedule = getSchedule(root);
  schedule.outer = drawOuter();
  schedule.grain = root.isStatic() ? 0 : draw(1, 8);
  setSchedule(root, schedule, builder);
}

void Dice::scheduleForCpu() {
  std::vector<Nest> nests = getNests(function.getBody());
  for (Nest nest : nests)
    setLegal(nest, [&] {
      LoopList list(nest.getSizes());
      finishLoops(list);
      Schedule schedule{.inner = list.loops};
      drawStages(
          nest, schedule, [&] { return draw(0, int64_t(list.loops.size())); },
          [&](LoopList &filling) { finishLoops(filling); });
      if (nest.getRank() > 0 && chance(20))
        schedule.prefetch = Loop{shuffleAxes(nest.getRank()).front(), draw(1, 9)};
      return schedule;
    });

  for (Nest nest : nests)
    if (std::vector<Access> accesses = getAccesses(nest); !accesses.empty() && chance(30))
      moveUpTo(accesses[draw(0, int64_t(accesses.size()) - 1)].tensor, nest, builder);
  nests = getNests(function.getBody());
  std::map<Block *, Gatherer> gatherers;
  DenseSet<Operation *> taken;
  for (Nest root : llvm::reverse(nests))
    if (!taken.contains(&*root))
      drawGroup(root,
                gatherers.try_emplace(root->getBlock(), builder, *root->getBlock()).first->second,
                taken);
}

/// From last to first, so that a statement more at the start leaves the other schedules as they
/// were.
void Dice::scheduleForGpu() {
  auto drawThreads = [&](LoopList &list) {
    cutSome(list, 30);
    cutSome(list, 80, Loop::Thread);
    for (unsigned axis : shuffleAxes(list.left.size()))
      list.cut(axis);
  };
  std::vector<Nest> nests = getNests(function.getBody());
  for (Nest nest : llvm::reverse(nests)) {
    bool isInLaunch = false;
    for (Operation *op = nest->getParentOp(); op; op = op->getParentOp())
      isInLaunch |= bool(op->getAttrs().get(LaunchAttr));
    if (nest.isReduction() || isInLaunch || !nest.isStatic())
      continue;
    setLegal(nest, [&] {
      LoopList list(nest.getSizes());
      cutSome(list, 70, Loop::Block);
      size_t blocks = list.loops.size();
      drawThreads(list);
      Schedule schedule{.inner = list.loops};
      drawStages(nest, schedule, [&] { return blocks; }, drawThreads);
      // Any schedule is legal for one thread, but all of a block would run it.
      bool hasThreads =
          llvm::any_of(list.loops, [](const Loop &loop) { return loop.kind == Loop::Thread; });
      return hasThreads ? schedule : Schedule();
    });
  }
}

class RandomCompiler : public Chapter7 {
public:
  RandomCompiler() { commandLine.addNumber("--seed", seed, 0, INT32_MAX, "For the dice"); }

  Pipeline getPipeline() override {
    auto roll = [this](Function function) {
      Dice dice(function, seed);
      usesGpu() ? dice.scheduleForGpu() : dice.scheduleForCpu();
    };
    Pipeline passes = Chapter7::getPipeline();
    if (!usesGpu())
      passes.erase(findPass(passes, "pack-products"), findPass(passes, "schedule"));
    return insertBefore(usesGpu() ? "offload" : "schedule",
                        {"dice", Pass::Required, "", onEachFunction(roll)}, passes);
  }

private:
  int64_t seed = 0;
};

} // namespace
} // namespace toy

int main(int argc, char **argv) {
  return toy::runWithTools<toy::RandomCompiler, toy::Tools7>(argc, argv);
}
