// A gradient's tape becomes two stacks, each a tensor with room to spare and the count of its
// elements in use. A push is then an update, which ownership does in place, and a pop is a slice.
#include "ch4/grad/Tape.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/lower/Lowering.h"

namespace toy {

namespace {
struct Stack {
  Value numbers;
  Value used;
};

/// The scalars steer the backward pass. Apart from them, the elements can lie in another memory, as
/// they will in chapter 7.
struct Tape {
  explicit Tape(ArrayRef<Value> parts)
      : scalars{parts[0], parts[1]}, elements{parts[2], parts[3]} {}

  Values getParts() const {
    return {scalars.numbers, scalars.used, elements.numbers, elements.used};
  }

  Stack scalars;
  Stack elements;
};
} // namespace

/// (numbers, used, capacity): a larger copy. All pushes share it, which keeps each of them short.
static Function getGrowFunction(Lowering &l, ArrayRef<Type> inputs) {
  constexpr StringLiteral Name = "tape.grow";
  if (Function known = l.getModule().lookup(Name))
    return known;
  Function grow = Function::create(l.getContext(), l.getLoc(), Name,
                                   FunctionType::get(l.getContext(), inputs, inputs.front()));
  l.getModule().push_back(grow);
  Values x = grow.addEntryBlock().getArguments();
  LoopBuilder builder(grow);
  builder.setInsertionPointToEnd(grow.getBody());
  builder.setLoc(l.getLoc());
  Value larger = builder.createValue(nest::Empty, x[2], inputs.front());
  Nest copy = builder.buildNest(x[1], builder.getWholeWindow(larger), [&](Indices i) {
    return builder.createValue(nest::Extract, {x[0], i[0]}, builder.f64);
  });
  builder.create(func::Return, copy->getResult());
  return grow;
}

static void makeRoom(Lowering &l, const Tape &tape, Stack &stack, Value count) {
  Value needed = l.add(stack.used, count);
  Value isFull = l.compare(Predicate::SLT, l.getExtents(stack.numbers).front(), needed);
  Type type = stack.numbers.getType();
  Operation &branch =
      l.create(scf::If, isFull, type, {{attr::Unlikely, UnitAttr::get(l.getContext())}});
  l.buildRegion(branch.getRegion(0), {}, scf::Yield, [&](Indices) {
    Value held = l.add(tape.scalars.used, tape.elements.used);
    Values bytes = {l.multiply(held, sizeof(double)), l.multiply(needed, sizeof(double))};
    Value room = l.callRuntime(calls::ReserveTape, bytes, {}, l.indexType).getResult();
    Values operands = {stack.numbers, stack.used,
                       l.apply(arith::DivUI, {room, l.index(sizeof(double))})};
    return l.createCall(func::Call, getGrowFunction(l, getTypes(operands)), operands).getResults();
  });
  l.buildRegion(branch.getRegion(1), {}, scf::Yield,
                [&](Indices) { return Values{stack.numbers}; });
  stack.numbers = branch.getResult();
}

/// The push that goes on from where this one ends, if there is no other way for the tape to go.
static Operation *getNextPush(Operation &push) {
  if (!push.is(ops::Push) || push.getResult().getUses().size() != 1)
    return nullptr;
  Operation *next = push.getResult().getUses().front()->getOwner();
  return next->is(ops::Push) && next->getBlock() == push.getBlock() ? next : nullptr;
}

/// To look for room costs more than to store a scalar, so the first push of a run does it for all.
static void makeRoomForScalars(Lowering &l, Tape &tape, Operation &op) {
  Operation *previous = op.getOperand(PushOp::Tape).getDefiningOp();
  if (previous && getNextPush(*previous) == &op)
    return;
  int64_t count = 0;
  for (Operation *push = &op; push; push = getNextPush(*push)) {
    ArrayRef<int64_t> shape = getShape(push->getOperand(PushOp::Tensor));
    count += shape.empty() ? 1 : llvm::count(shape, Dynamic);
  }
  if (count > 0)
    makeRoom(l, tape, tape.scalars, l.index(count));
}

static void pushScalar(Lowering &l, Stack &stack, Value number) {
  stack.numbers =
      l.createValue(nest::Insert, {stack.numbers, l.convert(number, ElementType::F64), stack.used},
                    stack.numbers.getType());
  stack.used = l.add(stack.used, 1);
}

static void pushElements(Lowering &l, Tape &tape, Value tensor) {
  Stack &stack = tape.elements;
  Value count = l.getProduct(l.getExtents(tensor));
  if (getIntegerConstant(count) == 0)
    return;
  makeRoom(l, tape, stack, count);
  bool isRow = getShapeOf(tensor.getType()).size() == 1;
  stack.numbers = l.buildNest(count, {stack.numbers, stack.used}, [&](Indices i) {
                     Value element =
                         l.createValue(isRow ? nest::Extract : nest::ExtractFlat, {tensor, i[0]},
                                       l.getScalarType(tensor.getType()));
                     return l.convert(element, ElementType::F64);
                   })->getResult();
  stack.used = l.add(stack.used, count);
}

static Values lowerPush(Lowering &l, Operation &op) {
  Tape tape(l.getAll(op.getOperand(PushOp::Tape)));
  Value tensor = l.get(op.getOperand(PushOp::Tensor));
  makeRoomForScalars(l, tape, op);
  if (isFloat(tensor.getType()))
    pushScalar(l, tape.scalars, tensor);
  else
    pushElements(l, tape, tensor);
  for (Value size : l.getDynamicOf(op, PushOp::Tensor))
    pushScalar(l, tape.scalars, l.indexToFloat(size));
  return tape.getParts();
}

static void drop(Lowering &l, Stack &stack, Value count) {
  l.failWithSizesIf(l.compare(Predicate::SLT, stack.used, count), ShortTapeMessage, {});
  stack.used = l.subtract(stack.used, count);
}

static Value popSize(Lowering &l, Stack &scalars) {
  drop(l, scalars, l.index(1));
  Value size = l.read(scalars.numbers, scalars.used);
  l.failWithSizesIf(l.compare(Predicate::UNE, l.clamp(size, 0, ExactLimit), size), ShortTapeMessage,
                    {});
  return l.floatToIndex(size);
}

static Values lowerPop(Lowering &l, Operation &op) {
  Tape tape(l.getAll(op.getOperand()));
  Values extents;
  for (int64_t size : llvm::reverse(getShape(op.getResult())))
    extents.insert(extents.begin(), size == Dynamic ? popSize(l, tape.scalars) : l.index(size));
  l.checkCount(op, extents);
  Stack &stack = extents.empty() ? tape.scalars : tape.elements;
  drop(l, stack, l.getProduct(extents));
  Value tensor = l.generate(op.getResult().getType(), extents, [&](Indices indices) {
    return l.read(stack.numbers, l.add(stack.used, getPosition(l, indices, extents)));
  });
  return concatenate(tensor, tape.getParts());
}

static Values lowerEmptyTape(Lowering &l, Operation &op) {
  Type type = l.lowerTypes(op.getResult().getType()).front();
  return {l.createEmpty(type, l.index(0)), l.index(0), l.createEmpty(type, l.index(0)), l.index(0)};
}

void addTapeLowerings(LoweringRules &rules) {
  rules[&ops::EmptyTape] = lowerEmptyTape;
  rules[&ops::Push] = lowerPush;
  rules[&ops::Pop] = lowerPop;
}

} // namespace toy
