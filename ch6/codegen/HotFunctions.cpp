// Estimates how often each operation runs, from the public functions down.
#include "ch2/ir/CallGraph.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"
#include "ch6/codegen/NativeCompiler.h"

namespace toy {
namespace {

/// How often a region of `op` runs each time that `op` does, if that is known.
std::optional<int64_t> getTurns(Operation &op) {
  if (op.hasTrait(Branches))
    return 1;
  if (op.is(scf::While))
    return std::nullopt;
  // The last chunk of an axis may be short, but the others are not.
  Operation *limit = getDefiningOp(op.getOperand(scf::ForOp::Upper), arith::MinSI);
  std::optional<int64_t> length =
      limit ? getIntegerConstant(limit->getOperand(BinaryOp::Rhs)) : std::nullopt;
  if (length && *length >= 0 && *length < MaxElements)
    return *length / getIntegerConstant(op.getOperand(scf::ForOp::Step)).value_or(1) + 1;
  return getTripCount(op);
}

class WorkEstimator {
public:
  explicit WorkEstimator(Module &module) : module(module), graph(module) {
    // A loop or recursion of unknown length is taken to be long. But if a program has thousands,
    // they cannot all be where its time goes.
    double unknowns = 0;
    for (Function function : module.getFunctions()) {
      unknowns += graph.isRecursive(function) ? 1 : 0;
      function.walk(
          [&](Operation &op) { unknowns += !op.getRegions().empty() && !getTurns(op) ? 1 : 0; });
    }
    manyRuns = std::min(1e6, 5e6 / std::max(unknowns, 1.0));
  }

  DenseSet<Function> findHot(double calls) {
    DenseSet<Function> hot;
    for (Function function : llvm::reverse(graph.getBottomUpOrder())) {
      if (function.isDeclaration())
        continue;
      double runs = function.isPrivate() ? 1 : calls;
      if (graph.isRecursive(function))
        runs = std::max(runs, manyRuns);
      double work = estimate(function.getBody(), std::max(functionRuns[function], runs));
      if (work >= getCostOfOptimizing(function))
        hot.insert(function);
    }
    return hot;
  }

private:
  /// In operations run. Past a certain size, LLVM's time grows much faster than the function. But
  /// a nest is large only for having several tiles, which share nothing.
  static double getCostOfOptimizing(Function function) {
    auto size = double(countOperations(function.getBody()));
    double excess = function.getAttrs().get(NestAttr) ? 1 : std::max(1.0, size / 500);
    return 50'000 * size * excess * excess;
  }

  /// Gives how many operations run in `block`, and adds to the runs of the functions that it calls.
  double estimate(Block &block, double runs) {
    double work = 0;
    for (Operation &op : block) {
      // Unoptimised, each result goes through the stack, and a vector takes several times as long.
      bool givesVector = op.getNumResults() > 0 && op.getResult().getType().isa<VectorType>();
      work += givesVector ? 4 * runs : runs;
      if (op.hasTrait(CallLike))
        functionRuns[module.getCallee(op)] += runs;
      for (Region &region : op.getRegions()) {
        std::optional<int64_t> turns = getTurns(op);
        work += estimate(region.getBlock(),
                         turns ? std::min(runs * double(*turns), 1e100) : std::max(runs, manyRuns));
      }
    }
    return work;
  }

  Module &module;
  CallGraph graph;
  double manyRuns;
  DenseMap<Function, double> functionRuns;
};

} // namespace

DenseSet<Function> findHotFunctions(Module &module, double calls) {
  return WorkEstimator(module).findHot(calls);
}

} // namespace toy
