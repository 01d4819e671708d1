// Lowers a grid to a loop over its points, and, for the CPU, makes that loop parallel.
#include "ch4/cloning/Cloning.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/BoxBuilder.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"

namespace toy {

/// `stack`, with `value` as its part at `point`.
static Value insertAt(Lowering &l, Value stack, ArrayRef<Value> point, Value value) {
  if (isFloat(value.getType()))
    return l.createValue(nest::Insert, concatenate({stack, value}, point), stack.getType());
  if (countElements(getShapeOf(value.getType())) == 0)
    return stack;
  Shape sizes(point.size(), 1);
  llvm::append_range(sizes, getShapeOf(value.getType()));
  Values offsets(point);
  offsets.resize(sizes.size(), l.index(0));
  auto read = [&](ArrayRef<Value> indices) {
    return l.read(value, indices.drop_front(point.size()));
  };
  return l.buildNest(l.getIndices(sizes), concatenate(stack, offsets), read)->getResult();
}

static Values lowerGrid(Lowering &l, Operation &op) {
  Shape sizes = getGridSizes(op);
  Values stack;
  if (op.getNumResults() > 0)
    stack.push_back(l.createValue(nest::Empty, {}, op.getResult().getType()));

  if (countElements(sizes) == 0)
    return stack;
  auto buildThread = [&](ArrayRef<Value> arguments) {
    l.getInsertionBlock()->getParentOp()->setAttr(LaunchAttr, UnitAttr::get(l.getContext()));
    Values point = l.delinearize(arguments.front(), sizes);
    Values coordinates;
    for (auto [index, size] : llvm::zip(point, sizes))
      coordinates.push_back(l.wholeNumbers.materialize({index, 0, double(size - 1)}));
    Values returned = l.lowerBlock(op.getBody(), coordinates);
    return returned.empty() ? Values()
                            : Values{insertAt(l, arguments.back(), point, returned.front())};
  };
  return l.buildFor(l.index(0), l.index(countElements(sizes)), 1, stack, buildThread);
}

void addGridLowering(LoweringRules &rules) { rules[&ops::Grid] = lowerGrid; }

/// No thread reads the result, so it was updated in place: what the loop carries is one buffer.
void buildLaunchedThread(Builder &builder, Operation &loop, Value thread) {
  cloneBlockInline(builder, loop.getBody(),
                   concatenate(thread, loop.getOperands(scf::ForOp::Inits)));
}

static void parallelizeLaunches(Function function) {
  BoxBuilder s(function);
  function.walk([&](Operation &loop) {
    if (!loop.getAttrs().get(LaunchAttr))
      return;
    loop.getBody().walk([&](Operation &op) {
      if (isSerialLoop(op))
        op.setAttr(SourceLoopAttr, UnitAttr::get(s.getContext()));
    });
    // Threads can differ greatly in their work, so there are many more tasks than cores.
    constexpr int64_t ManyTasks = 256;
    int64_t threads = getTripCount(loop).value_or(0);
    int64_t chunk = llvm::divideCeilSigned(threads, ManyTasks);
    s.setInsertionPoint(loop);
    s.distribute({s.getRange(s.index(0), threads)}, Loop{0, chunk, Loop::Parallel},
                 [&](const Box &box, ArrayRef<Value>) {
                   s.forEachPoint(box, [&](ArrayRef<Value> thread) {
                     buildLaunchedThread(s, loop, thread.front());
                   });
                 });
    s.replaceOp(loop, loop.getOperands(scf::ForOp::Inits));
    s.notifyApplied("parallelize-launches", s.getLoc());
  });
}

Pass createParallelizeLaunchesPass() {
  return {"parallelize-launches", Pass::Required, "Shares the threads of a launch among the cores",
          onEachFunction(parallelizeLaunches), Pass::Converts};
}

} // namespace toy
