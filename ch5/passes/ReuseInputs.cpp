// `x = x * 2` needs no new memory. This turns such a generate into an update of the whole of `x`,
// and ownership then does that in place, as it would any other.
#include "ch2/ir/Liveness.h"
#include "ch5/dialect/LoopBuilder.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"

namespace toy {

static const char *findObstacle(Operation &generate, Value input, const Liveness &liveness) {
  if (getDefiningOp(input, nest::Constant))
    return "its input is a literal";
  if (!llvm::is_contained(liveness.getDyingAt(generate), input))
    return "its input is needed again";
  // Unless the function takes it over anyway, a caller that still needs it would have to copy it.
  bool isArgument = !input.getDefiningOp() && !input.getParentBlock()->getParentOp();
  if (isArgument && input.allUses(std::not_fn(isConsumed)))
    return "its input belongs to the caller";
  return canOverwrite(generate, input) ? nullptr
                                       : "it would overwrite elements that it has yet to read";
}

static Value chooseInput(Operation &generate, const Liveness &liveness, Rewriter &rewriter) {
  Value chosen;
  const char *firstObstacle = nullptr;
  for (Operation *read : getReads(generate.getBody())) {
    Value input = read->getOperand();
    if (input.getType() != generate.getResult().getType())
      continue;
    if (const char *obstacle = findObstacle(generate, input, liveness))
      firstObstacle = firstObstacle ? firstObstacle : obstacle;
    // What a loop carries is the best: then it stays in one buffer from turn to turn.
    else if (!chosen || !input.getDefiningOp())
      chosen = input;
  }
  if (!chosen && firstObstacle)
    rewriter.notifyDeclined("reuse-inputs", generate, firstObstacle);
  return chosen;
}

static void reuseInputs(Function function) {
  Liveness liveness(function, [](Value value) { return value.getType().isa<TensorType>(); });
  LoopBuilder builder(function);
  std::vector<std::pair<Operation *, Value>> choices;
  function.walk([&](Operation &op) {
    if (Value input = op.is(nest::Generate) ? chooseInput(op, liveness, builder) : Value())
      choices.emplace_back(&op, input);
  });

  // Going backwards, an input that comes from another of these is still there when it is needed.
  for (auto [generate, input] : llvm::reverse(choices)) {
    builder.setInsertionPoint(*generate);
    Values offsets(generate->getBody().getNumArguments(), builder.index(0));
    Operation &update =
        builder.rebuild(*generate, concatenate(input, offsets), input.getType(), &nest::Update);
    builder.replaceOp(*generate, update.getResults());
    builder.notifyApplied("reuse-inputs", update.getLoc());
  }
}

Pass createReuseInputsPass() {
  return {"reuse-inputs", Pass::Optimization,
          "Lets element-wise work write over an input that is not needed again",
          onEachFunction(reuseInputs)};
}

} // namespace toy
