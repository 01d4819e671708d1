// Remarks on tensors: which were fused away, which are written in place, and which are copied.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/tools/Tools5.h"

namespace toy {
namespace {

bool givesTensor(Operation &op) {
  return op.getNumResults() == 1 && op.getResult().getType().isa<TensorType>();
}

ArrayRef<int64_t> getResultShape(Operation &op) {
  return givesTensor(op) ? getShapeOf(op.getResult().getType()) : ArrayRef<int64_t>();
}

Value getUpdated(Operation &op) {
  if (isNest(op))
    return Nest(op).getDestination();
  return op.is(nest::Insert) ? op.getOperand() : Value();
}

/// `[a, b]` and a launch fill in their own results by updates, which the user did not write.
bool fillsOwnResult(Operation &update) {
  Value tensor = getUpdated(update);
  while (Operation *source = tensor.getDefiningOp()) {
    if (source->getLoc() != update.getLoc() || !getUpdated(*source))
      return source->is(nest::Empty);
    tensor = getUpdated(*source);
  }
  Operation *loop = tensor.getParentBlock()->getParentOp();
  return loop && getDefiningOp(loop->getOperands().back(), nest::Empty);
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
    else if (rule == "view")
      remarks.add(op.getLoc(), Topic::Memory, "passed as a view, with no copy",
                  Nest(op).getSizes());
    else if (rule == "take-over")
      remarks.add(op.getLoc(), Topic::Memory, "keeps its operand's memory, with no copy",
                  Nest(op).getSizes());
    else if (rule == "copy")
      remarks.add(op.getLoc(), Topic::Memory, "a tensor is copied: " + reason, getResultShape(op));
  }

  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "reuse-inputs")
      remarks.add(op.getLoc(), Topic::Memory, "not done in place: " + reason, getResultShape(op));
    else if (rule == "fuse")
      obstacles[&op] = reason.str();
  }

  // A later round of fusion may yet succeed, so only the nests that are left are remarked on.
  void notifyErasing(Operation &op) override { obstacles.erase(&op); }

  LogicalResult watchPass(const Pass &, Module &module, Run run) override {
    if (failed(run()))
      return failure();
    for (Function function : module.getFunctions())
      function.walk([&](Operation &op) {
        if (auto obstacle = obstacles.find(&op); obstacle != obstacles.end())
          remarks.add(op.getLoc(), Topic::Fuse, "not fused into its use: " + obstacle->second,
                      getResultShape(op));
      });
    obstacles.clear();
    return success();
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

  DenseMap<Operation *, std::string> obstacles;
};

} // namespace

std::unique_ptr<Remarker> createTensorRemarker(Remarks &remarks) {
  return std::make_unique<TensorRemarker>(remarks);
}

} // namespace toy
