// A gradient's tape becomes a tensor with room to spare, and the count of its elements that are in
// use. A push is then an update, which ownership does in place, and a pop is a slice.
#include "ch4/grad/Tape.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/lower/Lowering.h"

namespace toy {

using Indices = ArrayRef<Value>;

namespace {
struct Tape {
  Tape(Lowering &l, Value original)
      : numbers(l.getAll(original).front()), used(l.getAll(original).back()) {}

  Value numbers;
  Value used;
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

static void makeRoom(Lowering &l, Tape &tape, Value count) {
  Value needed = l.add(tape.used, count);
  Value isFull = l.compare(Predicate::SLT, l.getExtents(tape.numbers).front(), needed);
  Operation &branch = l.create(scf::If, isFull, tape.numbers.getType(),
                               {{attr::Unlikely, UnitAttr::get(l.getContext())}});
  l.buildRegion(branch.getRegion(0), {}, scf::Yield, [&](Indices) {
    Values bytes = {l.multiply(tape.used, sizeof(double)), l.multiply(needed, sizeof(double))};
    Value room = l.callRuntime(calls::ReserveTape, bytes, {}, l.indexType).getResult();
    Values operands = {tape.numbers, tape.used,
                       l.apply(arith::DivUI, {room, l.index(sizeof(double))})};
    Attribute callee = l.getStringAttr(getGrowFunction(l, getTypes(operands)).getName());
    return Values{
        l.createValue(func::Call, operands, tape.numbers.getType(), {{attr::Callee, callee}})};
  });
  l.buildRegion(branch.getRegion(1), {}, scf::Yield, [&](Indices) { return Values{tape.numbers}; });
  tape.numbers = branch.getResult();
}

static void append(Lowering &l, Tape &tape, Value number) {
  tape.numbers =
      l.createValue(nest::Insert, {tape.numbers, l.convert(number, ElementType::F64), tape.used},
                    tape.numbers.getType());
  tape.used = l.add(tape.used, 1);
}

static void appendAll(Lowering &l, Tape &tape, Value tensor, Value count) {
  bool isRow = getShapeOf(tensor.getType()).size() == 1;
  tape.numbers = l.buildNest(count, {tape.numbers, tape.used}, [&](Indices i) {
                    Value element =
                        l.createValue(isRow ? nest::Extract : nest::ExtractFlat, {tensor, i[0]},
                                      l.getScalarType(tensor.getType()));
                    return l.convert(element, ElementType::F64);
                  })->getResult();
  tape.used = l.add(tape.used, count);
}

static Values lowerPush(Lowering &l, Operation &op) {
  Tape tape(l, op.getOperand(PushOp::Tape));
  Value tensor = l.get(op.getOperand(PushOp::Tensor));
  Value count = l.getProduct(l.getExtents(tensor));
  Values sizes = l.getDynamicOf(op, PushOp::Tensor);
  makeRoom(l, tape, l.add(count, std::ssize(sizes)));
  if (isFloat(tensor.getType()))
    append(l, tape, tensor);
  else if (getIntegerConstant(count) != 0)
    appendAll(l, tape, tensor, count);
  for (Value size : sizes)
    append(l, tape, l.indexToFloat(size));
  return {tape.numbers, tape.used};
}

static void drop(Lowering &l, Tape &tape, Value count) {
  l.failWithSizesIf(l.compare(Predicate::SLT, tape.used, count), ShortTapeMessage, {});
  tape.used = l.subtract(tape.used, count);
}

static Value popSize(Lowering &l, Tape &tape) {
  drop(l, tape, l.index(1));
  Value size = l.read(tape.numbers, tape.used);
  l.failWithSizesIf(l.compare(Predicate::UNE, l.clamp(size, 0, ExactLimit), size), ShortTapeMessage,
                    {});
  return l.floatToIndex(size);
}

static Values lowerPop(Lowering &l, Operation &op) {
  Tape tape(l, op.getOperand());
  Values extents;
  for (int64_t size : llvm::reverse(getShape(op.getResult())))
    extents.insert(extents.begin(), size == Dynamic ? popSize(l, tape) : l.index(size));
  l.checkCount(op, extents);
  drop(l, tape, l.getProduct(extents));
  Value tensor = l.generate(op.getResult().getType(), extents, [&](Indices indices) {
    return l.read(tape.numbers, l.add(tape.used, getPosition(l, indices, extents)));
  });
  return {tensor, tape.numbers, tape.used};
}

static Values lowerEmptyTape(Lowering &l, Operation &op) {
  return {l.createEmpty(l.lowerTypes(op.getResult().getType()).front(), l.index(0)), l.index(0)};
}

void addTapeLowerings(LoweringRules &rules) {
  rules[&ops::EmptyTape] = lowerEmptyTape;
  rules[&ops::Push] = lowerPush;
  rules[&ops::Pop] = lowerPop;
}

} // namespace toy
