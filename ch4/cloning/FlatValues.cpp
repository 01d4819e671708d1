// Keeps the list for each value, and finds a field's part of its struct's list.
#include "ch4/cloning/FlatValues.h"

#include "ch3/StructOps.h"

namespace toy {

void FlatValues::bind(ArrayRef<Value> originals, ArrayRef<Value> flat) {
  for (Value original : originals) {
    size_t count = countParts(original.getType());
    replacements[original] = Values(flat.take_front(count));
    flat = flat.drop_front(count);
  }
}

Values FlatValues::getAll(ArrayRef<Value> originals) const {
  Values flat;
  for (Value original : originals)
    flat.append(replacements.at(original));
  return flat;
}

Values FlatValues::pickParts(Operation &structOp) const {
  if (structOp.is(ops::StructMake))
    return getAll(structOp.getOperands());
  ArrayRef<Value> all = replacements.at(structOp.getOperand(FieldOp::Struct));
  size_t offset = getFieldOffset(structOp);
  if (structOp.is(ops::StructAccess))
    return Values(all.slice(offset, countParts(structOp.getResult().getType())));
  Values changed(all);
  llvm::copy(getAll(structOp.getOperand(FieldOp::NewField)), changed.begin() + offset);
  return changed;
}

} // namespace toy
