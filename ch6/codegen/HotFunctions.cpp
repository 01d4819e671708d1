// Estimates how often each operation runs, from the public functions down.
#include "ch6/codegen/HotFunctions.h"

#include "ch2/ir/CallGraph.h"
#include "ch5/dialect/LoopOps.h"

namespace toy {

constexpr double BreakEvenRuns = 10'000;
/// The guess for a loop or a recursion whose length is not known.
constexpr double ManyRuns = 1e6;

/// Returns how many operations run in `block`, and adds to the runs of the functions that it calls.
static double estimateWork(Block &block, double runs, Module &module,
                           DenseMap<Function, double> &functionRuns) {
  double work = 0;
  for (Operation &op : block) {
    work += runs;
    if (op.hasTrait(CallLike))
      functionRuns[module.getCallee(op)] += runs;
    double turns = op.hasTrait(Branches) ? 1 : ManyRuns;
    if (op.is(scf::For) || op.is(scf::Parallel))
      turns = double(getTripCount(op).value_or(ManyRuns));
    for (Region &region : op.getRegions())
      work += estimateWork(region.getBlock(), std::min(runs * turns, 1e100), module, functionRuns);
  }
  return work;
}

DenseSet<Function> findHotFunctions(Module &module) {
  CallGraph graph(module);
  DenseMap<Function, double> functionRuns;
  DenseSet<Function> hot;
  for (Function function : llvm::reverse(graph.getBottomUpOrder())) {
    if (function.isDeclaration())
      continue;
    double runs = std::max(functionRuns[function], graph.isRecursive(function) ? ManyRuns : 1);
    double work = estimateWork(function.getBody(), runs, module, functionRuns);
    if (work >= BreakEvenRuns * double(countOperations(function.getBody())))
      hot.insert(function);
  }
  return hot;
}

} // namespace toy
