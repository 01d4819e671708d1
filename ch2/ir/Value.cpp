// Keeps use lists right as operands change.
#include "ch2/ir/Operation.h"

namespace toy {

/// Uses that outlive their value become null, which the verifier reports, instead of dangling.
ValueStorage::~ValueStorage() { Value(this).replaceAllUsesWith(Value()); }

Block *Value::getParentBlock() const {
  return storage->definingOp ? storage->definingOp->getBlock() : storage->owningBlock;
}

SmallVector<OpOperand *> Value::getUses() const {
  SmallVector<OpOperand *> uses;
  for (OpOperand *use = storage->firstUse; use; use = use->nextUse)
    uses.push_back(use);
  return uses;
}

bool Value::allUses(function_ref<bool(OpOperand &)> predicate) const {
  for (OpOperand *use = storage->firstUse; use; use = use->nextUse)
    if (!predicate(*use))
      return false;
  return true;
}

void Value::replaceAllUsesWith(Value replacement) const {
  while (replacement != *this && storage->firstUse)
    storage->firstUse->set(replacement);
}

SmallVector<Type> getTypes(ArrayRef<Value> values) {
  SmallVector<Type> types;
  for (Value value : values)
    types.push_back(value.getType());
  return types;
}

Values concatenate(ArrayRef<Value> first, ArrayRef<Value> second) {
  Values values(first);
  llvm::append_range(values, second);
  return values;
}

void OpOperand::set(Value newValue) {
  if (value) {
    *linkToThis = nextUse;
    if (nextUse)
      nextUse->linkToThis = linkToThis;
  }
  value = newValue;
  if (value) {
    linkToThis = &value.getStorage()->firstUse;
    nextUse = std::exchange(*linkToThis, this);
    if (nextUse)
      nextUse->linkToThis = &nextUse;
  }
}

unsigned OpOperand::getOperandNumber() const { return this - owner->getOpOperands().data(); }

} // namespace toy
