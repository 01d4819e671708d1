// Remarks on tensors: which were fused away, which are written in place, and which are copied.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/inspect/Inspect.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"

namespace toy {
namespace {

bool givesTensor(Operation &op) {
  return op.getNumResults() == 1 && op.getResult().getType().isa<TensorType>();
}

ArrayRef<int64_t> getResultShape(Operation &op) {
  return givesTensor(op) ? getShapeOf(op.getResult().getType()) : ArrayRef<int64_t>();
}

/// `[a, b]` and a launch fill in their own results by updates, which the user did not write.
bool fillsOwnResult(Operation &update) {
  Value tensor = update.getOperand(0);
  while (Operation *source = tensor.getDefiningOp()) {
    if (source->getLoc() != update.getLoc() || source->getNumOperands() == 0)
      return source->is(nest::Empty);
    tensor = source->getOperand(0);
  }
  Operation *loop = tensor.getParentBlock()->getParentOp();
  return loop && getDefiningOp(loop->getOperands().back(), nest::Empty);
}

/// Why a nest that fusion never considered is stored. Null if only `print` or `save` wants it.
const char *explainStoring(Operation &nest) {
  const char *reason = nullptr;
  for (OpOperand *use : nest.getResult().getUses()) {
    Operation &user = *use->getOwner();
    if (user.is(nest::Extract) || user.is(nest::ExtractFlat))
      reason = "a product or a reduction is finished before anything reads it";
    else if (!user.is(func::Call))
      reason = reason ? reason : "it is updated, returned, or carried through a loop or an 'if'";
    else if (!getCallee(user).isDeclaration())
      reason = "it is passed to a function that was not inlined";
  }
  return reason;
}

/// Why a generate did not write over an input of its own shape. Null if it has no such input.
const char *explainNewBuffer(Operation &generate) {
  for (Operation *read : getReads(generate.getBody())) {
    Value input = read->getOperand(0);
    if (input.getType() != generate.getResult().getType())
      continue;
    if (!isWritable(input))
      return input.getDefiningOp() ? "its input is a literal" : "its input belongs to the caller";
    return canOverwrite(generate, input) ? "its input is needed again"
                                         : "it would overwrite elements that it has yet to read";
  }
  return nullptr;
}

class TensorRemarker : public Remarker {
public:
  using Remarker::Remarker;

  void notifyChosen(StringRef rule, Operation &op, const Twine &reason,
                    Operation *related) override {
    if (rule == "fuse")
      remarkOnFusion(op, *related);
    else if ((rule == "in-place" || (rule == "hand-over" && op.is(nest::Insert))) &&
             !fillsOwnResult(op))
      remarks.add(op.getLoc(), Topic::Memory, "done in place", getResultShape(op));
    else if (rule == "copy")
      remarks.add(op.getLoc(), Topic::Memory, "a tensor is copied: " + reason, getResultShape(op));
  }

  // A later round of fusion may yet succeed, so only the nests that are left are remarked on.
  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "fuse")
      obstacles[&op] = reason.str();
  }

  void runAfterPass(const Pass &pass, Module &module) override {
    for (Function function : module.getFunctions())
      function.walk([&](Operation &op) {
        if (pass.name == "fuse" && nest::isNest(op) && !op.is(nest::Update) && givesTensor(op))
          remarkOnStoring(op);
        if (pass.name == "reuse-inputs" && op.is(nest::Generate))
          if (const char *reason = explainNewBuffer(op))
            remarks.add(op.getLoc(), Topic::Memory, Twine("not done in place: ") + reason,
                        getResultShape(op));
      });
    obstacles.clear();
  }

private:
  void remarkOnFusion(Operation &producer, Operation &consumer) {
    if (producer.getLoc() == consumer.getLoc())
      return;
    SourcePosition place = remarks.sources.getPosition(consumer.getLoc());
    remarks.add(producer.getLoc(), Topic::Fuse,
                "fused into its use at " + Twine(place.line) + ":" + Twine(place.column),
                getResultShape(producer));
  }

  void remarkOnStoring(Operation &nest) {
    auto obstacle = obstacles.find(&nest);
    if (const char *reason =
            obstacle != obstacles.end() ? obstacle->second.c_str() : explainStoring(nest))
      remarks.add(nest.getLoc(), Topic::Fuse, Twine("not fused into its use: ") + reason,
                  getResultShape(nest));
  }

  DenseMap<Operation *, std::string> obstacles;
};

} // namespace

std::unique_ptr<Remarker> createTensorRemarker(Remarks &remarks) {
  return std::make_unique<TensorRemarker>(remarks);
}

} // namespace toy
