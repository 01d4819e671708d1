// A callee is split into `f.forward` and `f.backward`. In `f.grad`, one block holds both passes.
#include "ch4/tools/Recorder.h"

namespace toy {

/// `f.grad` returns the value of `f`, and then the gradients. The backward pass is what those need
/// from after the place where the value is made.
static DenseSet<Operation *> findBackwardPass(Block &body) {
  Operation *last = body.getTerminator().getOperand().getDefiningOp();
  DenseSet<Operation *> needed = {&body.getTerminator()};
  DenseSet<Operation *> backward;
  for (Operation &op : llvm::reverse(body)) {
    if (&op == last)
      break;
    if (!needed.contains(&op))
      continue;
    backward.insert(&op);
    op.walk([&](Operation &inner) {
      for (Value operand : inner.getOperands())
        needed.insert(operand.getDefiningOp());
    });
  }
  return backward;
}

static void visitAll(Operation &op, bool isBackward, function_ref<void(Operation &, bool)> visit) {
  visit(op, isBackward);
  for (Region &region : op.getRegions())
    for (Operation &inner : region.getBlock())
      visitAll(inner, isBackward, visit);
}

void walkGradient(Function function, function_ref<void(Operation &, bool isBackward)> visit) {
  // A module adds a number to a name that is taken.
  StringRef role = function.getName().rtrim(".0123456789").rsplit('.').second;
  if (!llvm::is_contained({"grad", "forward", "backward"}, role))
    return;
  Block &body = function.getBody();
  DenseSet<Operation *> backward =
      role == "grad" ? findBackwardPass(body) : DenseSet<Operation *>();
  for (Operation &op : llvm::drop_end(body))
    visitAll(op, role == "backward" || backward.contains(&op), visit);
}

} // namespace toy
