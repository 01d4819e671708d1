// The backward walk, and the table of adjoints that it keeps.
#include "ch4/grad/Reverser.h"

namespace toy {

Reverser::Reverser(Differentiation &whole, Function forward, ArrayRef<Value> inputs,
                   ArrayRef<Value> outputs)
    : whole(whole), activity(whole.dependences.findSources(forward), inputs, outputs),
      builder(forward.getContext()), primals(builder, whole.site, whole.observer) {}

Values Reverser::reverseBlock(Block &block, ArrayRef<Value> given, ArrayRef<Value> wanted) {
  // A copy of the list, since the block gains pushes on the way.
  auto forward = llvm::to_vector(llvm::make_pointer_range(block));
  Operation *next = forward.pop_back_val();
  builder.setLoc(next->getLoc());
  for (auto [value, adjoint] : llvm::zip_equal(next->getOperands(), given))
    if (adjoint && activity.isActive(value))
      accumulate(value, adjoint);
  for (Operation *op : llvm::reverse(forward)) {
    builder.setLoc(op->getLoc());
    primals.moveTo(*op, *std::exchange(next, op));
    reverse(*op);
  }
  primals.moveTo(*next, *next);
  return take(wanted);
}

void Reverser::reverse(Operation &op) {
  bool hasAdjoint = false;
  for (Value result : op.getResults()) {
    // Even if it brings no adjoint, a pop must leave one for its push to find.
    if (result.getType().isa<TapeType>() && activity.isActive(result))
      accumulate(result, take(result));
    hasAdjoint |= adjoints.contains(result);
  }
  if (!hasAdjoint)
    return;

  auto row = whole.derivatives.find(&op.getDefinition());
  if (row == whole.derivatives.end() || row->second.refusal)
    return whole.refuse(op, row == whole.derivatives.end() ? "has no derivative rule"
                                                           : row->second.refusal);
  if (row->second.reverse)
    return row->second.reverse(*this, op);
  Value adjoint = take(op.getResult());
  for (unsigned i : llvm::reverse(llvm::seq(op.getNumOperands()))) {
    Step step{*this, builder, op, adjoint, i};
    Value operand = op.getOperand(i);
    if (i != row->second.ignored && activity.isActive(operand))
      if (Value share = row->second.share(step))
        accumulate(operand, builder.fit(share, getTensorType(operand)));
  }
}

void Reverser::accumulate(Value primal, Value share) {
  Value sum = adjoints.lookup(primal);
  adjoints[primal] = sum ? buildSum(primal, sum, share) : share;
}

void Reverser::accumulate(Value primal, const SubscriptList &subscripts, Value share) {
  bool isFirst = !adjoints.contains(primal);
  Value sum = take(primal);
  SubscriptList part = builder.check(sum, subscripts);
  adjoints[primal] =
      builder.update(sum, part, isFirst ? share : builder.add(builder.slice(sum, part), share));
}

Value Reverser::take(Value primal) {
  Value adjoint = adjoints.lookup(primal);
  adjoints.erase(primal);
  return adjoint ? adjoint : buildZero(primal);
}

Values Reverser::take(ArrayRef<Value> values) {
  Values taken;
  for (Value value : values)
    taken.push_back(take(value));
  return taken;
}

Value Reverser::buildZero(Value primal) {
  if (primal.getType().isa<TapeType>())
    return createEmptyTape(builder);
  TensorType type = getTensorType(primal);
  return builder.fit(builder.zeros(primals.recallSizes(primal), type.getElementType()), type);
}

Value Reverser::buildSum(Value primal, Value sum, Value share) {
  if (primal.getType().isa<TapeType>())
    return share; // A tape is used only once, so its adjoint has only one share.
  return builder.fit(builder.add(sum, share), getTensorType(primal));
}

/// Nothing here can fail that has not already failed going forwards, so even checks may go.
void Reverser::eraseUnused(Block &block, Operation *last) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (&op == last)
      return;
    for (Region &region : op.getRegions())
      eraseUnused(region.getBlock());
    if (op.getNumResults() > 0 && op.getRegions().empty() && !op.hasTrait(CallLike) &&
        llvm::none_of(op.getResults(), [](Value result) { return result.hasUses(); }))
      primals.erase(op);
  }
}

} // namespace toy
