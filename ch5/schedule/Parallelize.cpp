// Decides how many tasks each nest is worth. The passes that build its loops do the cutting.
// The count depends on the program alone, so a sum adds up in the same order on every run.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {

/// Roughly the number of scalar instructions in a nest.
static double estimateWork(Operation &nest) {
  // A fill and a packed product do nothing but handle whole vectors.
  double work = 1.0 / 8;
  if (!nest.is(nest::MatMulInto))
    for (Operation &op : llvm::drop_end(nest.getBody()))
      work += op.getName().starts_with("math.") || op.is(ops::Div) || op.is(arith::RemF) ? 10 : 1;
  for (int64_t size : nest::getSizes(nest))
    work *= double(size);
  return work;
}

static void parallelize(Function function) {
  constexpr double MinTaskWork = 60'000; // Less does not repay handing it to another thread.
  constexpr double MaxTasks = 128;
  Builder builder(function.getContext());
  nest::walkNests(function.getBody(), [&](Operation &op) {
    if (auto tasks = int64_t(std::min(estimateWork(op) / MinTaskWork, MaxTasks)); tasks > 1)
      op.setAttr(attr::Tasks, builder.getIntegerAttr(tasks));
  });
}

int64_t getWantedTasks(Operation &nest) {
  auto tasks = nest.getAttr(attr::Tasks);
  return tasks ? tasks.getValue() : 1;
}

Pass createParallelizePass() {
  return {"parallelize", Pass::Optimization,
          "Marks the nests that have work enough for several threads", onEachFunction(parallelize)};
}

} // namespace toy
