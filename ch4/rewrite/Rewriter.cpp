// Each change to the IR, with its word to the observer.
#include "ch4/rewrite/Rewriter.h"

#include "ch2/ir/Function.h"
#include "ch2/ir/Observer.h"

namespace toy {

void Rewriter::notifyModified(Operation *op) {
  if (Observer *observer = getContext().observer; observer && op)
    observer->notifyModified(*op);
}

void Rewriter::notifyApplied(StringRef rule, Location loc) {
  if (Observer *observer = getContext().observer) {
    // A function that has yet to join a module is only a step of some larger rewrite.
    Function function = getInsertionBlock()->getTerminator().getParentFunction();
    if (function && function.getParent())
      observer->notifyApplied(rule, loc, function);
  }
}

void Rewriter::notifyChosen(StringRef rule, Operation &op, const Twine &reason,
                            Operation *related) {
  if (Observer *observer = getContext().observer)
    observer->notifyChosen(rule, op, reason, related);
}

void Rewriter::notifyDeclined(StringRef rule, Operation &op, const Twine &reason,
                              Operation *related) {
  if (Observer *observer = getContext().observer)
    observer->notifyDeclined(rule, op, reason, related);
}

Operation &Rewriter::createCall(const OpDefinition &call, Function callee,
                                ArrayRef<Value> arguments) {
  Attribute name = getStringAttr(callee.getName());
  return create(call, arguments, callee.getType().getResults(), {{attr::Callee, name}});
}

void Rewriter::replaceOp(Operation &op, ArrayRef<Value> replacements) {
  if (Observer *observer = getContext().observer)
    observer->notifyReplaced(op, replacements);
  for (auto [result, replacement] : llvm::zip_equal(op.getResults(), replacements))
    replaceAllUsesWith(result, replacement);
  eraseOp(op);
}

void Rewriter::eraseOp(Operation &op) {
  if (Observer *observer = getContext().observer)
    observer->notifyErasing(op);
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
