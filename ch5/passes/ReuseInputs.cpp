// `x = x * 2` needs no new memory. This turns such a generate into an update of the whole of `x`,
// and ownership then does that in place, as it would any other.
#include "ch2/ir/Liveness.h"
#include "ch5/dialect/LoopBuilder.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"

namespace toy {

bool isWritable(Value tensor) {
  bool isArgument = !tensor.getDefiningOp() && !tensor.getParentBlock()->getParentOp();
  return isArgument ? !tensor.allUses(std::not_fn(isConsumed))
                    : !getDefiningOp(tensor, nest::Constant);
}

static Value chooseInput(Operation &generate, const Liveness &liveness) {
  Value chosen;
  for (Value input : liveness.getDyingAt(generate)) {
    if (input.getType() != generate.getResult().getType() || !isWritable(input) ||
        !canOverwrite(generate, input))
      continue;
    // What a loop carries is the best: then it stays in one buffer from turn to turn.
    if (!chosen || !input.getDefiningOp())
      chosen = input;
  }
  return chosen;
}

void reuseInputs(Function function) {
  Liveness liveness(function, [](Value value) { return value.getType().isa<TensorType>(); });
  std::vector<std::pair<Operation *, Value>> choices;
  function.walk([&](Operation &op) {
    if (Value input = op.is(nest::Generate) ? chooseInput(op, liveness) : Value())
      choices.emplace_back(&op, input);
  });

  // Going backwards, an input that comes from another of these is still there when it is needed.
  LoopBuilder builder(function);
  for (auto [generate, input] : llvm::reverse(choices)) {
    builder.setInsertionPoint(*generate);
    Values offsets(generate->getBody().getNumArguments(), builder.index(0));
    Operation &update =
        builder.rebuild(*generate, concatenate(input, offsets), input.getType(), &nest::Update);
    builder.replaceOp(*generate, update.getResults());
    builder.notifyApplied("reuse-inputs", update.getLoc());
  }
}

} // namespace toy
