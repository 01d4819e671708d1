// Defines each Toy operation: its name, operands, results and traits, and what it must satisfy.
#include "ch2/dialect/Ops.h"

#include "ch2/dialect/OpSyntax.h"
#include "ch2/dialect/Subscripts.h"
#include "ch2/ir/Verifier.h"

namespace toy {

static void verifyConstant(Operation &op) {
  require(requireAttr<DenseElementsAttr>(op, "value").getType() == op.getResult().getType(),
          "must have the type of its value");
}

static void verifyReshape(Operation &op) {
  require(op.getResult().getType().cast<TensorType>().isRanked(), "needs a result with a shape");
}

static void verifyRandom(Operation &op) {
  require(getDefiningOp(op.getOperand(0), ops::CheckSeed), "needs a seed from toy.check_seed");
}

static void verifyAxis(Operation &op) {
  require(requireAttr<IntegerAttr>(op, "axis").getValue() >= 0, "needs an axis from 0 up");
}

static void verifyPrint(Operation &op) {
  if (!op.getAttrs().get("text") && op.getNumOperands() > 0)
    return;
  ArrayRef<Attribute> text = requireAttr<ArrayAttr>(op, "text").getElements();
  require(text.size() == op.getNumOperands() + 1 &&
              llvm::all_of(text, [](Attribute piece) { return piece.isa<StringAttr>(); }),
          "needs a string before each operand and one after the last");
}

static void verifyPath(Operation &op) {
  require(!requireAttr<StringAttr>(op, "path").getValue().contains('\0'), "has a NUL in its path");
}

static void verifyCondition(Operation &op) {
  require(op.getOperand(0).getType().isa<TensorType>(), "needs a tensor as its condition");
}

static void verifyIf(Operation &op) {
  verifyCondition(op);
  unsigned yields = 0;
  for (Region &region : op.getRegions()) {
    Operation &last = region.getBlock().getTerminator();
    require(region.getBlock().getNumArguments() == 0, "takes no block arguments");
    if (last.is(ops::Return))
      continue;
    require(last.is(ops::Yield), "needs regions that end in toy.yield or toy.return");
    requireFlow(last.getOperands(), op.getResults(), "a yield and results");
    ++yields;
  }
  require(yields > 0, "needs a region that yields");
}

static void verifyFor(Operation &op) {
  verifyForLoop(op, 2, ops::Yield);
  for (unsigned i : {0, 1})
    require(getDefiningOp(op.getOperand(i), ops::CheckBound), "needs bounds from toy.check_bound");
}

static void verifyWhile(Operation &op) { verifyWhileLoop(op, ops::Condition, ops::Yield); }

static void verifyReturn(Operation &op) {
  for (Operation *parent = op.getParentOp(); parent; parent = parent->getParentOp())
    require(parent->is(ops::If), "cannot stand inside a loop");
  verifyReturnedTypes(op);
}

namespace ops {

constexpr unsigned Math = Pure | OnTensors;
constexpr unsigned StaticMath = Math | KeepsStatic;
constexpr Arity Any = atLeast(0);

// The name, the operands, the results, the traits, and then any hooks.
constexpr OpDefinition Constant{"toy.constant", 0, 1, Math, verifyConstant, &ConstantSyntax};
constexpr OpDefinition Cast{"toy.cast", 1, 1, Math, nullptr, &CastSyntax};

constexpr OpDefinition Add{"toy.add", 2, 1, StaticMath};
constexpr OpDefinition Sub{"toy.sub", 2, 1, StaticMath};
constexpr OpDefinition Mul{"toy.mul", 2, 1, StaticMath};
constexpr OpDefinition Div{"toy.div", 2, 1, StaticMath};
constexpr OpDefinition Mod{"toy.mod", 2, 1, StaticMath};
constexpr OpDefinition Neg{"toy.neg", 1, 1, StaticMath};
constexpr OpDefinition Lt{"toy.lt", 2, 1, StaticMath};
constexpr OpDefinition Le{"toy.le", 2, 1, StaticMath};
constexpr OpDefinition Gt{"toy.gt", 2, 1, StaticMath};
constexpr OpDefinition Ge{"toy.ge", 2, 1, StaticMath};
constexpr OpDefinition Eq{"toy.eq", 2, 1, StaticMath};
constexpr OpDefinition Ne{"toy.ne", 2, 1, StaticMath};
constexpr OpDefinition Abs{"toy.abs", 1, 1, StaticMath};
constexpr OpDefinition Sqrt{"toy.sqrt", 1, 1, StaticMath};
constexpr OpDefinition Floor{"toy.floor", 1, 1, StaticMath};
constexpr OpDefinition Maximum{"toy.maximum", 2, 1, StaticMath};
constexpr OpDefinition Minimum{"toy.minimum", 2, 1, StaticMath};
constexpr OpDefinition Where{"toy.where", 3, 1, StaticMath};
constexpr OpDefinition Exp{"toy.exp", 1, 1, Math};
constexpr OpDefinition Log{"toy.log", 1, 1, Math};
constexpr OpDefinition Sin{"toy.sin", 1, 1, Math};
constexpr OpDefinition Cos{"toy.cos", 1, 1, Math};
constexpr OpDefinition Tanh{"toy.tanh", 1, 1, Math};
constexpr OpDefinition Pow{"toy.pow", 2, 1, Math};
constexpr OpDefinition Not{"toy.not", 1, 1, Math};
constexpr OpDefinition Truth{"toy.truth", 1, 1, Math};

constexpr OpDefinition Sum{"toy.sum", {1, 2}, 1, Math};
constexpr OpDefinition Mean{"toy.mean", {1, 2}, 1, Math};
constexpr OpDefinition Max{"toy.max", {1, 2}, 1, Math};
constexpr OpDefinition Min{"toy.min", {1, 2}, 1, Math};
constexpr OpDefinition MatMul{"toy.matmul", 2, 1, Math};
constexpr OpDefinition Transpose{"toy.transpose", 1, 1, Math, nullptr, &ConversionSyntax};
constexpr OpDefinition Stack{"toy.stack", atLeast(1), 1, Math};
constexpr OpDefinition Reshape{"toy.reshape", 1, 1, Math, verifyReshape, &ConversionSyntax};
constexpr OpDefinition ReshapeTo{"toy.reshape_to", atLeast(1), 1, Math};
constexpr OpDefinition Dim{"toy.dim", 2, 1, Math};
constexpr OpDefinition Zeros{"toy.zeros", Any, 1, Math};
constexpr OpDefinition Ones{"toy.ones", Any, 1, Math};
constexpr OpDefinition Range{"toy.range", {1, 2}, 1, Math};
constexpr OpDefinition Random{"toy.random", atLeast(1), 1, Math, verifyRandom};
constexpr OpDefinition Slice{"toy.slice", atLeast(1), 1, Math, verifySubscripts, &SliceSyntax};
constexpr OpDefinition Update{"toy.update", atLeast(2), 1, Math, verifySubscripts, &UpdateSyntax};

constexpr OpDefinition CheckIndex{"toy.check_index", 2, 1, OnTensors, verifyAxis};
constexpr OpDefinition CheckWindow{"toy.check_window", 3, 1, OnTensors, verifyAxis};
constexpr OpDefinition CheckBound{"toy.check_bound", 1, 1, OnTensors};
constexpr OpDefinition CheckSeed{"toy.check_seed", 1, 1, OnTensors};
constexpr OpDefinition Print{"toy.print", Any, 0, OnTensors, verifyPrint};
constexpr OpDefinition Load{"toy.load", Any, 1, OnTensors, verifyPath};
constexpr OpDefinition Save{"toy.save", 1, 0, OnTensors, verifyPath};

// A `while` and a call are not pure even if they only compute: they might never end.
constexpr OpDefinition If{"toy.if", 1, Any, Pure | Branches, verifyIf, nullptr, 2, "else"};
constexpr OpDefinition For{"toy.for", atLeast(2), Any, Pure, verifyFor, nullptr, 1};
constexpr OpDefinition While{"toy.while", Any, Any, 0, verifyWhile, nullptr, 2, "do"};
constexpr OpDefinition Yield{"toy.yield", Any, 0, Pure | Terminator};
constexpr OpDefinition Condition{"toy.condition", atLeast(1), 0, Terminator, verifyCondition};
constexpr OpDefinition GenericCall{"toy.generic_call", Any, Any, CallLike, verifyCall, &CallSyntax};
constexpr OpDefinition Return{"toy.return", Any, 0, Terminator, verifyReturn};

ArrayRef<const OpDefinition *> getAll() {
  static constexpr std::array All = {
      &Constant,    &Cast,      &Add,        &Sub,         &Mul,        &Div,       &Mod,
      &Neg,         &Lt,        &Le,         &Gt,          &Ge,         &Eq,        &Ne,
      &Abs,         &Sqrt,      &Floor,      &Maximum,     &Minimum,    &Where,     &Exp,
      &Log,         &Sin,       &Cos,        &Tanh,        &Pow,        &Not,       &Truth,
      &Sum,         &Mean,      &Max,        &Min,         &MatMul,     &Transpose, &Stack,
      &Reshape,     &ReshapeTo, &Dim,        &Zeros,       &Ones,       &Range,     &Random,
      &Slice,       &Update,    &CheckIndex, &CheckWindow, &CheckBound, &CheckSeed, &Print,
      &Load,        &Save,      &If,         &For,         &While,      &Yield,     &Condition,
      &GenericCall, &Return};
  return All;
}

} // namespace ops

Value createConstant(Builder &builder, DenseElementsAttr value) {
  return builder.createValue(ops::Constant, {}, value.getType(), {{"value", value}});
}

Value createScalar(Builder &builder, double value) {
  Context &context = builder.getContext();
  return createConstant(builder,
                        DenseElementsAttr::get(context, TensorType::get(context, {}), value));
}

DenseElementsAttr getConstant(Value value) {
  Operation *op = getDefiningOp(value, ops::Constant);
  return op ? op->getAttr<DenseElementsAttr>("value") : DenseElementsAttr();
}

std::optional<double> getScalarConstant(Value value) {
  DenseElementsAttr constant = getConstant(value);
  if (!constant || !constant.getType().isScalar())
    return std::nullopt;
  return constant.getElements().front();
}

ArrayRef<int64_t> getShape(Value value) { return value.getType().cast<TensorType>().getShape(); }

StringRef getPrintText(Operation &print, unsigned i) {
  auto text = print.getAttr<ArrayAttr>("text");
  return text ? text.getElements()[i].cast<StringAttr>().getValue() : "";
}

} // namespace toy
