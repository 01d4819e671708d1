// Each change to the IR, with its word to the listeners.
#include "ch4/rewrite/Rewriter.h"

#include "ch2/ir/Listener.h"

namespace toy {

void Rewriter::notifyModified(Operation *op) {
  for (Listener *listener : getContext().getListeners())
    if (op)
      listener->notifyModified(*op);
}

void Rewriter::notifyApplied(StringRef rule, Location loc) {
  for (Listener *listener : getContext().getListeners()) {
    // A function that has yet to join a module is only a step of some larger rewrite.
    Function function = getInsertionBlock()->getTerminator().getParentFunction();
    if (function && function.getParent())
      listener->notifyApplied(rule, loc, function);
  }
}

void Rewriter::notifyChosen(StringRef rule, Operation &op, const Twine &reason,
                            Operation *related) {
  for (Listener *listener : getContext().getListeners())
    listener->notifyChosen(rule, op, reason, related);
}

void Rewriter::notifyDeclined(StringRef rule, Operation &op, const Twine &reason,
                              Operation *related) {
  for (Listener *listener : getContext().getListeners())
    listener->notifyDeclined(rule, op, reason, related);
}

void Rewriter::replaceOp(Operation &op, ArrayRef<Value> replacements) {
  for (Listener *listener : getContext().getListeners())
    listener->notifyReplaced(op, replacements);
  for (auto [result, replacement] : llvm::zip_equal(op.getResults(), replacements))
    replaceAllUsesWith(result, replacement);
  eraseOp(op);
}

void Rewriter::eraseOp(Operation &op) {
  for (Listener *listener : getContext().getListeners())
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

void Rewriter::setAttr(Operation &op, StringRef name, Attribute value) {
  op.setAttr(name, value);
  notifyModified(&op);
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
