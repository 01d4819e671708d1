// `x = x * 2` needs no new memory. This makes `x` the destination of such a nest,
// and ownership then does that in place, as it would any other.
#include "ch2/ir/Liveness.h"
#include "ch5/dialect/LoopBuilder.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

namespace toy {

/// Two types may be equal while their `?` sizes are not.
static bool hasSameSizes(Nest nest, Value input) {
  if (input.getType() != nest->getResult().getType())
    return false;
  Operation *maker = input.getDefiningOp();
  if (!isDynamic(input.getType()) || (maker && isNest(*maker) && !Nest(*maker).getDestination() &&
                                      Nest(*maker).getResultExtents() == nest.getExtents()))
    return true;
  return llvm::all_of(
      llvm::enumerate(getShapeOf(input.getType()), nest.getExtents()), [&](auto entry) {
        auto [axis, size, extent] = entry;
        Operation *dim = getDefiningOp(extent, nest::Dim);
        return size != Dynamic || (dim && dim->getOperand() == input &&
                                   getIntegerConstant(dim->getOperand(1)) == int64_t(axis));
      });
}

static const char *findObstacle(Operation &nest, Value input, const Liveness &liveness) {
  if (getDefiningOp(input, nest::Constant))
    return "its input is a literal";
  if (!llvm::is_contained(liveness.getDyingAt(nest), input))
    return "its input is needed again";
  // Unless the function takes it over anyway, a caller that still needs it would have to copy it.
  bool isArgument = !input.getDefiningOp() && !input.getParentBlock()->getParentOp();
  if (isArgument && input.allUses(std::not_fn(isConsumed)))
    return "its input belongs to the caller";
  return canOverwrite(nest, input) ? nullptr
                                   : "it would overwrite elements that it has yet to read";
}

static Value chooseInput(Operation &nest, const Liveness &liveness, Rewriter &rewriter) {
  Value chosen;
  const char *firstObstacle = nullptr;
  for (Operation *read : getReads(nest.getBody())) {
    Value input = read->getOperand();
    if (!hasSameSizes(nest, input))
      continue;
    if (const char *obstacle = findObstacle(nest, input, liveness))
      firstObstacle = firstObstacle ? firstObstacle : obstacle;
    // What a loop carries is the best: then it stays in one buffer from turn to turn.
    else if (!chosen || !input.getDefiningOp())
      chosen = input;
  }
  if (!chosen && firstObstacle)
    rewriter.notifyDeclined("reuse-inputs", nest, firstObstacle);
  return chosen;
}

static void reuseInputs(Function function) {
  Liveness liveness(function, [](Value value) { return value.getType().isa<TensorType>(); });
  LoopBuilder builder(function);
  std::vector<std::pair<Operation *, Value>> choices;
  for (Nest each : getNests(function.getBody()))
    if (!each.getDestination() && !each.isReduction())
      if (Value input = chooseInput(*each, liveness, builder))
        choices.emplace_back(&*each, input);

  // Going backwards, an input that comes from another of these is still there when it is needed.
  for (auto [nest, input] : llvm::reverse(choices)) {
    builder.setInsertionPoint(*nest);
    Values operands = concatenate(Nest(*nest).getExtents(), builder.getWholeWindow(input));
    Operation &update = builder.rebuild(*nest, operands, input.getType());
    builder.replaceOp(*nest, update.getResults());
    builder.notifyApplied("reuse-inputs", update.getLoc());
  }
}

Pass createReuseInputsPass() {
  return {"reuse-inputs", Pass::Optimization,
          "Lets element-wise work write over an input that is not needed again",
          onEachFunction(reuseInputs)};
}

} // namespace toy
