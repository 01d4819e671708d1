// Decides between keeping, repeating and saving, and builds the pushes and the pops.
#include "ch4/grad/Primals.h"

#include "ch2/ir/Observer.h"
#include "ch4/specialize/Specializer.h"

namespace toy {

static bool checksSubscript(Operation &op) {
  return op.is(ops::CheckIndex) || op.is(ops::CheckWindow);
}

static bool isCheck(Operation &op) {
  return checksSubscript(op) || op.is(ops::CheckSize) || op.is(ops::CheckBound) ||
         op.is(ops::CheckStep) || op.is(ops::CheckSeed);
}

Value getUnchecked(Value value) {
  Operation *op = value.getDefiningOp();
  return op && isCheck(*op) ? op->getOperand(checksSubscript(*op) ? CheckIndexOp::Index : 0)
                            : value;
}

void addSubscripts(Operation &op, SubscriptList &list) {
  auto get = [&](std::optional<unsigned> operand) {
    Value bound = operand ? op.getOperand(*operand) : Value();
    Operation *check = bound ? bound.getDefiningOp() : nullptr;
    return check && checksSubscript(*check) ? getUnchecked(bound) : bound;
  };
  for (const Subscript &subscript : getSubscripts(op))
    list.add(subscript.kind, get(subscript.lower), get(subscript.upper), get(subscript.step));
}

/// It has no effect, and takes about one instruction for each element of its result. A check that
/// has passed once will pass again.
static bool isCheap(Operation &op) {
  if (op.is(ops::Constant) || op.is(ops::Dim) || isCheck(op))
    return true;
  return op.hasTrait(Pure) && op.hasTrait(OnTensors) && !op.hasTrait(Inexact) &&
         !op.hasTrait(TakesAxis) && !op.is(ops::MatMul) && !op.is(ops::Update);
}

bool Primals::isAtHand(Value primal) {
  if (primal.getType().isa<TapeType>())
    return false;
  if (primal.getParentBlock() == sharedBlock || repeated.contains(primal))
    return true;
  if (auto known = atHand.find(primal); known != atHand.end())
    return known->second;
  Operation *op = primal.getDefiningOp();
  bool answer = op && isCheap(*op) &&
                llvm::all_of(op->getOperands(), [&](Value operand) { return isAtHand(operand); });
  return atHand[primal] = answer;
}

/// Whether to save its operands takes no more room than to save its result.
bool Primals::isWorthRepeating(Operation &op) {
  // A slice has to see the check itself, and it is repeated only if its tensor is there.
  if (checksSubscript(op))
    return isAtHand(op.getOperand()) || rewound.contains(op.getOperand());
  if (!isCheap(op) || isCheck(op))
    return isCheck(op);
  auto isLarge = [&](Value operand) {
    return !isAtHand(operand) && !rewound.contains(operand) &&
           (getShape(op.getResult()).empty() || !getShape(operand).empty());
  };
  return llvm::count_if(op.getOperands(), isLarge) <= (op.getDefinition().element.compute ? 1 : 0);
}

Value Primals::recall(Value primal) {
  if (primal.getParentBlock() == sharedBlock) {
    if (!getShape(primal).empty())
      remark(primal, "kept", "");
    return primal;
  }
  if (Value earlier = rewound.lookup(primal))
    return earlier;
  if (Value known = repeated.lookup_or(primal, popped.lookup(primal)))
    return known;
  Operation *op = primal.getDefiningOp();
  if (isAtHand(primal)) {
    // It is repeated at its own level, and so no more often than it was computed.
    Builder::InsertionGuard guard(builder);
    if (Operation *inner = underWay.lookup(primal.getParentBlock()))
      builder.setInsertionPoint(*inner);
    Value copy = repeat(*op);
    return repeated[primal] = copy;
  }
  Value copy = op && isWorthRepeating(*op) ? repeat(*op) : save(primal);
  popped.insert(primal, copy);
  return copy;
}

Value Primals::repeat(Operation &op) {
  Values operands;
  for (Value operand : op.getOperands())
    operands.push_back(recall(operand));
  Builder::InsertionGuard guard(builder);
  builder.setLoc(op.getLoc());
  return builder.createValue(op.getDefinition(), operands, op.getResult().getType(), op.getAttrs());
}

/// Each push goes before the last one made, just as each pop goes after. If the tape grows too
/// long, that is no fault of any one expression, so a push has the location of the `grad`.
Value Primals::save(Value primal) {
  remark(primal, "saved on the tape", " each time");
  Value copy = builder.createValue(ops::Pop, {}, primal.getType());
  Builder::InsertionGuard guard(builder);
  builder.setInsertionPoint(*nextPush);
  builder.setLoc(site);
  nextPush = pushes[copy.getDefiningOp()] = &builder.create(ops::Push, primal);
  tapeUsers.insert_range(std::array{nextPush, copy.getDefiningOp()});
  return copy;
}

void Primals::undo(Operation &update) {
  Value later = rewound.lookup(update.getResult());
  if (!rewound.erase(update.getResult()))
    return;
  Value tensor = update.getOperand(UpdateOp::Tensor);
  AdjointBuilder forward(builder.getContext());
  forward.setInsertionPoint(update);
  Value old = save(forward.build(
      ops::Slice, concatenate(tensor, update.getOperands(UpdateOp::Bounds)), update.getAttrs()));
  rewound[tensor] = builder.update(later, builder.check(later, recallSubscripts(update)), old);
}

void Primals::erase(Operation &op) {
  if (tapeUsers.erase(&op)) {
    tapeUsers.erase(pushes.at(&op));
    builder.eraseOp(*pushes.at(&op));
  }
  builder.eraseOp(op);
}

void Primals::enter(Operation &op, Operation &reversed, function_ref<void()> reverseRegion) {
  llvm::ScopedHashTableScope<Value, Value> scope(popped);
  underWay[op.getBlock()] = &reversed;
  reverseRegion();
  underWay.erase(op.getBlock());
}

/// A `?` is measured as soon as the tensor is made, so that this does not keep it alive.
Values Primals::recallSizes(Value tensor) {
  Values recalled;
  for (auto [axis, size] : llvm::enumerate(getShape(tensor))) {
    if (size == Dynamic && !sizes.contains({tensor, axis})) {
      Builder::InsertionGuard guard(builder);
      if (Operation *op = tensor.getDefiningOp())
        builder.setInsertionPointAfter(*op);
      else
        builder.setInsertionPointToStart(*tensor.getParentBlock());
      sizes[{tensor, axis}] = builder.getSize(tensor, axis);
    }
    recalled.push_back(size == Dynamic ? recall(sizes.at({tensor, axis}))
                                       : builder.number(double(size)));
  }
  return recalled;
}

SubscriptList Primals::recallSubscripts(Operation &op) {
  SubscriptList list;
  addSubscripts(op, list);
  for (Value &bound : list.bounds)
    bound = recall(bound);
  return list;
}

void Primals::remark(Value primal, StringRef fate, StringRef howOften) {
  if (!observer)
    return;
  TensorType type = getTensorType(primal);
  int64_t each = fate == "kept" ? getInfo(type.getElementType()).bytes : int64_t(sizeof(double));
  std::string room = type.isDynamic() ? std::to_string(each) + " bytes an element"
                                      : countOf(each * countElements(type.getShape()), "byte");
  Operation *op = primal.getDefiningOp();
  observer->notifyChosen("grad", op ? *op : *current,
                         Twine(op ? "this value" : "a variable that this reads") + " is " + fate +
                             " for the backward pass: shape " + formatShapes(type) + ", " + room +
                             howOften,
                         nullptr);
}

} // namespace toy
