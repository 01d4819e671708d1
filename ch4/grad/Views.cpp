// A *view* is a slice, a transpose or a reshape. After `var row = m[i]`, to read `row[j]` costs
// little, since chapter 5 never makes the row. But its adjoint would be made, perhaps in each turn
// of a loop. So in the flat copy that read becomes `m[i, j]`, and the row needs no adjoint. And a
// view that is the same in all turns moves out of the loop.
#include "ch2/dialect/TypeQuery.h"
#include "ch4/grad/Flatten.h"
#include "ch4/grad/Primals.h"
#include "ch4/passes/Exits.h"
#include "ch4/passes/Updates.h"
#include "common/runtime/Checks.h"

namespace toy {

/// Null unless `tensor` is a view of another. A reshape may also spread a scalar.
static Operation *getView(Value tensor) {
  constexpr const OpDefinition *Kinds[] = {&ops::Slice,   &ops::Transpose, &ops::Permute,
                                           &ops::Reshape, &ops::ReshapeTo, &ops::ReshapeLike,
                                           &ops::Cast};
  Operation *op = tensor.getDefiningOp();
  bool isView = op && llvm::is_contained(Kinds, &op->getDefinition()) &&
                !getShape(tensor).empty() && !getShape(op->getOperand()).empty();
  return isView ? op : nullptr;
}

//===--- Reading the tensor behind ---===//

// Each of these takes the indices of an element of a view, counted from 0, and gives those that it
// has in the tensor behind.

static Values traceSlice(AdjointBuilder &b, Operation &view, ArrayRef<Value> indices) {
  Values traced;
  for (const AxisRange &range : getRanges(TypeQuery(view))) {
    Value index = range.isDropped ? Value() : indices.consume_front();
    if (range.isNew)
      continue;
    // A start that counts from the end gives an index that does too.
    std::optional<unsigned> lower = range.isLate ? range.subscript.lower : range.startOperand;
    int64_t first = range.isLate && range.step < 0 ? -1 : range.start;
    Value start = lower ? view.getOperand(*lower) : b.number(double(first));
    if (index && range.step != 1)
      index = b.make(ops::Mul, {index, double(range.step)});
    traced.push_back(index ? b.add(start, index) : start);
  }
  return traced;
}

static Values traceTranspose(Operation &view, ArrayRef<Value> indices) {
  Values traced(indices.size());
  for (auto [axis, index] : llvm::zip(getPermutation(TypeQuery(view)), indices))
    traced[axis] = index;
  return traced;
}

static Values traceReshape(AdjointBuilder &b, Operation &view, ArrayRef<Value> indices) {
  Value position = b.number(0);
  for (auto [axis, index] : llvm::enumerate(indices))
    position = b.add(b.make(ops::Mul, {position, b.getSize(view.getResult(), axis)}), index);
  Values traced(getShape(view.getOperand()).size());
  for (size_t axis = traced.size() - 1; axis > 0; --axis) {
    Value size = b.getSize(view.getOperand(), axis);
    traced[axis] = b.make(ops::Mod, {position, size});
    position = b.make(ops::Floor, {b.make(ops::Div, {position, size})});
  }
  traced.front() = position;
  return traced;
}

static Values traceElement(AdjointBuilder &b, Operation &view, ArrayRef<Value> indices) {
  if (view.is(ops::Cast))
    return Values(indices);
  if (view.is(ops::Slice))
    return traceSlice(b, view, indices);
  if (view.is(ops::Transpose) || view.is(ops::Permute))
    return traceTranspose(view, indices);
  return traceReshape(b, view, indices);
}

static bool hasOnlyIndices(Operation &op) {
  return op.is(ops::Slice) && llvm::all_of(op.get(attr::Subscripts), [](const Subscript &each) {
           return each.kind == Subscript::Index;
         });
}

/// The subscripts that pick the same part from the tensor behind `view`. None if those are hard to
/// find.
static SubscriptList trace(AdjointBuilder &b, Operation &read, Operation &view) {
  SubscriptList list;
  if (hasOnlyIndices(view)) {
    addSubscripts(view, list);
    addSubscripts(read, list);
  } else if (hasOnlyIndices(read) && getShape(read.getResult()).empty()) {
    for (Value index : traceElement(b, view, read.getOperands(SliceOp::Bounds)))
      list.add(Subscript::Index, index);
  }
  return list;
}

constexpr int MaxViews = 8; // To follow a long chain of slices would take quadratic time.

/// Whether any tensor behind `view` may be updated before `read` has run for the last time.
static bool isUpdatedBehind(Operation &view, Operation &read, Updates &updates) {
  Operation *last = &read;
  while (last->getBlock() != view.getBlock())
    last = last->getParentOp();
  Operation *link = &view;
  for (int i = 0; link && i < MaxViews; ++i, link = getView(link->getOperand()))
    if (updates.comeBetween(link->getOperand(), updates.places.at(&view), updates.places.at(last)))
      return true;
  return false;
}

/// Gives the read that takes its place, or null.
static Operation *readThroughView(AdjointBuilder &b, Operation &read, Updates &updates) {
  Operation *view = getView(read.getOperand());
  if (!view || isUpdatedBehind(*view, read, updates))
    return nullptr;
  b.setInsertionPointAfter(read); // If that may fail, it stays, and gives the error.
  SubscriptList list = trace(b, read, *view);
  if (list.subscripts.empty())
    return nullptr;
  Value direct = b.slice(view->getOperand(), b.check(view->getOperand(), list));
  b.replaceAllUsesWith(read.getResult(), direct);
  updates.places[direct.getDefiningOp()] = updates.places.lookup(&read);
  return direct.getDefiningOp();
}

void readThroughViews(Function function) {
  AdjointBuilder builder(function.getContext());
  Updates updates(function, [](OpOperand &use) {
    Operation &op = *use.getOwner();
    return op.hasTrait(OnTensors) ? op.is(ops::Update) : mayUpdate(op, use.get());
  });
  function.walk([&](Operation &op) {
    Operation *read = op.is(ops::Slice) ? &op : nullptr;
    for (int i = 0; read && i < MaxViews; ++i)
      read = readThroughView(builder, *read, updates);
  });
}

//===--- Moving out of loops ---===//

static bool isSafeIndex(Operation &op) {
  std::optional<double> index =
      op.is(ops::CheckIndex) ? getScalarConstant(op.getOperand(CheckIndexOp::Index)) : std::nullopt;
  return index && !mayFail(op) &&
         runtime::isIndex(*index, getShape(op.getOperand())[getCheckedAxis(TypeQuery(op))]);
}

/// Whether `op`, and whatever it needs from inside the loop, can run before it and never fail.
static bool canHoist(Operation &op, Operation &loop) {
  return !mayFail(op) && llvm::all_of(op.getOperands(), [&](Value operand) {
    Operation *maker = operand.getDefiningOp();
    return !isDefinedInside(operand, loop) ||
           (maker && (maker->is(ops::Constant) || isSafeIndex(*maker)) && canHoist(*maker, loop));
  });
}

static void hoist(Operation &op, Operation &loop, Builder &builder) {
  for (Value operand : op.getOperands())
    if (isDefinedInside(operand, loop))
      hoist(*operand.getDefiningOp(), loop, builder);
  builder.setInsertionPoint(loop);
  builder.insert(&op);
}

/// A view may never be reached, so it moves only to where it is paid for once: out of all loops.
void hoistViews(Function function) {
  Builder builder(function.getContext());
  function.walk([&](Operation &op) {
    if (op.getNumResults() != 1 || !getView(op.getResult()))
      return;
    Operation *outermost = nullptr;
    for (Operation *loop = getEnclosingLoop(op); loop; loop = getEnclosingLoop(*loop))
      outermost = loop;
    if (outermost && canHoist(op, *outermost))
      hoist(op, *outermost, builder);
  });
}

} // namespace toy
