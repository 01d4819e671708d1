// Follows a tensor back through its updates.
#include "ch4/grad/Rewind.h"

#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"

namespace toy {

namespace {

class History {
public:
  /// The tensor that `value` is an updated form of, or null.
  Value stepBack(Value value);

  // The most axes of any part that is read or written on the way.
  size_t read = 0;
  size_t written = 0;

private:
  /// What the tensor that a block yields was when the block began.
  Value findAtStart(Block &block, unsigned position);
};

} // namespace

Value History::findAtStart(Block &block, unsigned position) {
  for (Value value = block.getTerminator().getOperand(position); value; value = stepBack(value)) {
    for (OpOperand *use : value.getUses())
      if (use->getOwner()->is(ops::Slice))
        read = std::max(read, getShape(use->getOwner()->getResult()).size());
    if (!value.getDefiningOp() || value.getParentBlock() != &block)
      return value;
  }
  return {};
}

Value History::stepBack(Value value) {
  Operation &op = *value.getDefiningOp();
  unsigned position = value.getIndex();
  if (op.is(ops::Update)) {
    auto isKept = [](const AxisRange &range) { return !range.isDropped; };
    written = std::max<size_t>(written, llvm::count_if(getRanges(TypeQuery(op)), isKept));
    return op.getOperand(UpdateOp::Tensor);
  }
  if (op.is(ops::If)) {
    Value start = findAtStart(op.getBody(0), position);
    return start == findAtStart(op.getBody(1), position) ? start : Value();
  }
  if (!op.is(ops::For) && !op.is(ops::While))
    return {};
  Value start = findAtStart(op.getRegions().back().getBlock(), position);
  return start == getCarried(op)[position] ? getInitial(op)[position] : Value();
}

Value findUpdated(Value result) { return History().stepBack(result); }

bool isWorthRewinding(Value result) {
  History history;
  return history.stepBack(result) && history.read > history.written;
}

} // namespace toy
