// Each change to the IR, with its word to the listener.
#include "ch4/rewrite/Rewriter.h"

namespace toy {

void Rewriter::notifyModified(Operation *op) {
  if (Listener *listener = getContext().getListener(); listener && op)
    listener->notifyModified(*op);
}

void Rewriter::notifyApplied(StringRef rule, Location loc) {
  if (Listener *listener = getContext().getListener())
    listener->notifyApplied(rule, loc);
}

LogicalResult Rewriter::notifyDeclined(StringRef rule, Location loc, StringRef reason) {
  if (Listener *listener = getContext().getListener())
    listener->notifyDeclined(rule, loc, reason);
  return failure();
}

void Rewriter::replaceOp(Operation &op, ArrayRef<Value> replacements) {
  if (Listener *listener = getContext().getListener())
    listener->notifyReplaced(op, replacements);
  for (auto [result, replacement] : llvm::zip_equal(op.getResults(), replacements))
    replaceAllUsesWith(result, replacement);
  eraseOp(op);
}

void Rewriter::eraseOp(Operation &op) {
  if (Listener *listener = getContext().getListener())
    listener->notifyErasing(op);
  op.erase();
}

void Rewriter::replaceAllUsesWith(Value from, Value to) {
  for (OpOperand *use : from.getUses())
    setOperand(*use, to);
}

void Rewriter::setOperand(OpOperand &use, Value value) {
  use.set(value);
  notifyModified(use.getOwner());
}

void Rewriter::setType(Value value, Type type) {
  value.setType(type);
  Operation *definingOp = value.getDefiningOp();
  notifyModified(definingOp ? definingOp : value.getParentBlock()->getParentOp());
}

Operation &Rewriter::rebuild(Operation &op, ArrayRef<Value> operands, ArrayRef<Type> resultTypes,
                             const OpDefinition *definition) {
  InsertionGuard guard(*this);
  setInsertionPoint(op);
  Operation &rebuilt =
      create(definition ? *definition : op.getDefinition(), operands, resultTypes, op.getAttrs());
  for (auto [region, old] : llvm::zip(rebuilt.getRegions(), op.getRegions()))
    region.takeBody(old);
  return rebuilt;
}

Values Rewriter::inlineBlock(Block &block, ArrayRef<Value> arguments) {
  for (auto [argument, value] : llvm::zip_equal(block.getArguments(), arguments))
    replaceAllUsesWith(argument, value);
  while (&*block.begin() != &block.getTerminator())
    insert(&*block.begin());
  return block.getTerminator().getOperands();
}

} // namespace toy
