// The operations that make and rearrange whole tensors. Each has a type rule, which is
// NumPy's where NumPy has one; a meaning, in the plainest code that is right; and a row.
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"

#include "llvm/ADT/Sequence.h"

namespace toy {

constexpr unsigned Math = Pure | OnTensors;

//===--- Making a tensor ---===//

static void verifyConstant(Operation &op) {
  require(requireAttr(op, attr::Elements).getType() == op.getResult().getType(),
          "must have the type of its value");
}

constexpr OpSyntax ConstantSyntax{
    [](Printer &printer, Operation &op) { printer << " " << op.getAttrs().get(attr::Elements); },
    [](Reader &reader, OperationState &state) {
      if (!reader.isAt("dense"))
        reader.failHere("expected 'dense<...>'");
      auto value = reader.readAttribute().cast<DenseElementsAttr>();
      state.attributes.set(attr::Elements, value);
      state.resultTypes = {value.getType()};
    }};

static Type inferDeclared(const TypeQuery &query) {
  return query.getTensorType(getShape(query.op.getResult()));
}

const ToyOp ops::Constant({.name = "toy.constant",
                           .traits = Math,
                           .verify = verifyConstant,
                           .syntax = &ConstantSyntax,
                           .inferType = inferDeclared,
                           .evaluate = [](const Evaluation &e) {
                             return e.copy(e.getOp().getAttr(attr::Elements).getElements());
                           }});

static ToyOp fillRow(StringRef name, RuntimeValue (*evaluate)(const Evaluation &)) {
  return ToyOp({.name = name,
                .operands = atLeast(0),
                .traits = Math,
                .builtin = name.split('.').second,
                .needsStatic = staticFrom<0>,
                .inferType = [](const TypeQuery &query) -> Type {
                  return query.getTensorType(query.getDimensions());
                },
                .evaluate = evaluate});
}

const ToyOp ops::Zeros = fillRow("toy.zeros", [](const Evaluation &e) { return e.copy(0.0); });
const ToyOp ops::Ones = fillRow("toy.ones", [](const Evaluation &e) { return e.copy(1.0); });

static Type inferSame(const TypeQuery &query) { return query.getTensorType(query.getShape()); }

const ToyOp ops::ZerosLike({.name = "toy.zeros_like",
                            .operands = 1,
                            .traits = Math,
                            .builtin = "zeros_like",
                            .inferType = inferSame,
                            .evaluate = [](const Evaluation &e) { return e.copy(0.0); }});

static Type inferRange(const TypeQuery &query) {
  int64_t begin = query.size() > 1 ? query.getStaticInteger(0, "a bound of 'range'") : 0;
  int64_t end = query.getStaticInteger(query.size() > 1 ? 1 : 0, "a bound of 'range'");
  int64_t step = query.size() > 2 ? query.getStep(2) : 1;
  int64_t count = llvm::divideCeilSigned(end - begin, step);
  if (count < 1)
    fail("the range from " + std::to_string(begin) + " to " + std::to_string(end) +
         " is empty, and a dimension must be at least 1");
  return query.getTensorType({count});
}

static RuntimeValue evaluateRange(const Evaluation &e) {
  auto begin = int64_t(e.operands.size() > 1 ? e.operands[0].number : 0);
  auto step = int64_t(e.operands.size() > 2 ? e.operands[2].number : 1);
  return e.generate([&](int64_t i) { return double(begin + i * step); });
}

/// (end), (begin, end) or (begin, end, step)
const ToyOp ops::Range({.name = "toy.range",
                        .operands = {1, 3},
                        .traits = Math,
                        .builtin = "range",
                        .needsStatic = staticFrom<0>,
                        .inferType = inferRange,
                        .evaluate = evaluateRange});

static void verifyRandom(Operation &op) {
  require(getDefiningOp(op.getOperand(RandomOp::Seed), ops::CheckSeed),
          "needs a seed from toy.check_seed");
}

static Type inferRandom(const TypeQuery &query) {
  return query.getTensorType(query.getDimensions(RandomOp::Dimensions));
}

static double getRandomElement(uint64_t seed, uint64_t position) {
  uint64_t z = (seed << 32) + position + 1;
  for (RandomRound round : RandomRounds) {
    z *= round.multiplier;
    z ^= z >> round.shift;
  }
  return double(z >> 11) * 0x1p-53;
}

static RuntimeValue evaluateRandom(const Evaluation &e) {
  return e.generate(
      [&](int64_t i) { return getRandomElement(uint64_t(e.operands[RandomOp::Seed].number), i); });
}

const ToyOp ops::Random({.name = "toy.random",
                         .operands = atLeast(1),
                         .traits = Math,
                         .verify = verifyRandom,
                         .builtin = "random",
                         .needsStatic = staticFrom<RandomOp::Dimensions>,
                         .inferType = inferRandom,
                         .evaluate = evaluateRandom});

//===--- Rearranging ---===//

/// `%0 : T` between `open` and `close`, and then `to U`.
static void readConversion(Reader &reader, OperationState &state, StringRef open, StringRef close) {
  reader.expect(open);
  state.operands = {reader.readOperand()};
  reader.expect(":");
  reader.readTypeOf(state.operands.front());
  reader.expect(close);
  reader.expect("to");
  state.resultTypes = {reader.readType()};
}

static void printConversion(Printer &printer, Operation &op, StringRef open, StringRef close) {
  printer << open << op.getOperand() << " : " << op.getOperand().getType() << close << " to "
          << op.getResult().getType();
}

constexpr OpSyntax CastSyntax{
    [](Printer &printer, Operation &op) { printConversion(printer, op, " ", ""); },
    [](Reader &reader, OperationState &state) { readConversion(reader, state, "", ""); }};

// (%0 : T) to U
constexpr OpSyntax ConversionSyntax{
    [](Printer &printer, Operation &op) { printConversion(printer, op, "(", ")"); },
    [](Reader &reader, OperationState &state) { readConversion(reader, state, "(", ")"); }};

/// Gives its operand, but never as a static value.
const ToyOp ops::Cast({.name = "toy.cast",
                       .operands = 1,
                       .traits = Math,
                       .syntax = &CastSyntax,
                       .inferType = inferSame,
                       .evaluate = [](const Evaluation &e) { return e.operands[0]; }});

static void verifyReshape(Operation &op) {
  require(op.getResult().getType().cast<TensorType>().isRanked(), "needs a result with a shape");
}

/// A size of -1 is whatever the others leave.
static Shape getNewShape(const TypeQuery &query) {
  Shape shape;
  for (unsigned i = ReshapeOp::Dimensions; i < query.size(); ++i)
    shape.push_back(query.getStaticInteger(i, "a dimension"));
  if (llvm::count(shape, -1) > 1)
    fail("only one size can be -1");
  int64_t left = countElements(query.getShape());
  for (int64_t size : shape)
    left = size == -1 ? left : std::max<int64_t>(1, left / checkDimension(size));
  llvm::replace(shape, int64_t(-1), left);
  return shape;
}

static Type inferReshape(const TypeQuery &query) {
  bool isDeclaration = query.op.is(ops::Reshape);
  ArrayRef<int64_t> from = query.getShape();
  Shape to = isDeclaration ? Shape(getShape(query.op.getResult())) : getNewShape(query);
  Type type = query.getTensorType(to);
  bool isFill = isDeclaration && from.empty();
  if (!isFill && countElements(from) != countElements(to))
    fail("cannot reshape " + formatShape(from) + " to " + formatShape(to) +
         ": the element counts differ");
  return type;
}

static RuntimeValue evaluateReshape(const Evaluation &e) {
  return e.copy(getElements(e.operands[0]));
}

/// To the shape in its result type, as in `var a<2, 3> = x;`. A scalar fills that shape.
const ToyOp ops::Reshape({.name = "toy.reshape",
                          .operands = 1,
                          .traits = Math,
                          .verify = verifyReshape,
                          .syntax = &ConversionSyntax,
                          .inferType = inferReshape,
                          .evaluate = evaluateReshape});

const ToyOp ops::ReshapeTo({.name = "toy.reshape_to",
                            .operands = atLeast(1),
                            .traits = Math,
                            .builtin = "reshape",
                            .needsStatic = staticFrom<ReshapeOp::Dimensions>,
                            .inferType = inferReshape,
                            .evaluate = evaluateReshape});

SmallVector<unsigned> getPermutation(const TypeQuery &query) {
  auto rank = unsigned(query.getShape().size());
  if (query.size() == 1)
    return SmallVector<unsigned>(llvm::reverse(llvm::seq(rank)));
  SmallVector<unsigned> order;
  for (unsigned i = 1; i < query.size(); ++i)
    order.push_back(query.getAxis(i));
  if (order.size() != rank || DenseSet<unsigned>(order.begin(), order.end()).size() != rank)
    fail("'transpose' must be given each axis of shape " + formatShape(query.getShape()) +
         " once, or none");
  return order;
}

static Shape permute(ArrayRef<int64_t> list, const TypeQuery &query) {
  return Shape(llvm::map_range(getPermutation(query), [&](unsigned axis) { return list[axis]; }));
}

static Type inferTranspose(const TypeQuery &query) {
  return query.getTensorType(permute(query.getShape(), query));
}

static RuntimeValue evaluateTranspose(const Evaluation &e) {
  return gather(e.operands[0], e.shape, permute(getStrides(e.query.getShape()), e.query));
}

/// Reverses the axes. It is what the builtin of its name becomes, given nothing but a tensor.
const ToyOp ops::Transpose({.name = "toy.transpose",
                            .operands = 1,
                            .traits = Math,
                            .syntax = &ConversionSyntax,
                            .inferType = inferTranspose,
                            .evaluate = evaluateTranspose});

const ToyOp ops::Permute({.name = "toy.permute",
                          .operands = atLeast(1),
                          .traits = Math,
                          .builtin = "transpose",
                          .needsStatic = staticFrom<1>,
                          .inferType = inferTranspose,
                          .evaluate = evaluateTranspose});

static Type inferStack(const TypeQuery &query) {
  for (unsigned i = 1; i < query.size(); ++i)
    if (query.getShape(i) != query.getShape(0))
      fail("the elements of '[...]' must have one shape, but these have " +
           formatBoth(query.getShape(0), query.getShape(i)));
  Shape result{int64_t(query.size())};
  llvm::append_range(result, query.getShape(0));
  return query.getTensorType(result);
}

static RuntimeValue evaluateStack(const Evaluation &e) {
  int64_t rowSize = countElements(e.query.getShape(0));
  return e.generate([&](int64_t i) { return getElements(e.operands[i / rowSize])[i % rowSize]; });
}

/// `[a, b]`
const ToyOp ops::Stack({.name = "toy.stack",
                        .operands = atLeast(1),
                        .traits = Math,
                        .inferType = inferStack,
                        .evaluate = evaluateStack});

static Type inferConcat(const TypeQuery &query) {
  unsigned axis = query.getAxis(query.size() - 1);
  Shape result(query.getShape());
  for (unsigned i = 1; i + 1 < query.size(); ++i) {
    Shape part(query.getShape(i));
    bool hasAxis = part.size() == result.size();
    int64_t length = hasAxis ? std::exchange(part[axis], result[axis]) : 0;
    if (part != result)
      fail("'concat' needs shapes that differ only along axis " + std::to_string(axis) + ", not " +
           formatBoth(query.getShape(), query.getShape(i)));
    result[axis] += length;
    query.getTensorType(result);
  }
  return query.getTensorType(result);
}

/// For each index of the axes before that one, each part gives one stretch of its elements.
static RuntimeValue evaluateConcat(const Evaluation &e) {
  int64_t stretches = countElements(e.shape.take_front(e.query.getAxis(e.query.size() - 1)));
  RuntimeValue result = makeTensor(e.shape);
  double *next = getMutableElements(result).data();
  for (int64_t stretch = 0; stretch < stretches; ++stretch)
    for (unsigned i = 0; i + 1 < e.operands.size(); ++i) {
      ArrayRef<double> part = getElements(e.operands[i]);
      next = llvm::copy(part.slice(stretch * (part.size() / stretches), part.size() / stretches),
                        next);
    }
  return result;
}

/// (parts..., axis)
const ToyOp ops::Concat({.name = "toy.concat",
                         .operands = atLeast(2),
                         .traits = Math | TakesAxis,
                         .builtin = "concat",
                         .needsStatic = staticLast,
                         .inferType = inferConcat,
                         .evaluate = evaluateConcat});

static Type inferTake(const TypeQuery &query) {
  unsigned axis = query.getAxis(TakeOp::Axis);
  Shape result(query.getShape().take_front(axis));
  llvm::append_range(result, query.getShape(TakeOp::Ids));
  llvm::append_range(result, query.getShape().drop_front(axis + 1));
  return query.getTensorType(result);
}

static RuntimeValue evaluateTake(const Evaluation &e) {
  unsigned axis = e.query.getAxis(TakeOp::Axis);
  int64_t size = e.query.getShape()[axis];
  int64_t stride = getStrides(e.query.getShape())[axis];
  Shape ids(llvm::map_range(getElements(e.operands[TakeOp::Ids]),
                            [&](double id) { return runtime::checkIndex(id, size); }));
  return e.generate([&](int64_t i) {
    int64_t before = i / stride / std::ssize(ids);
    return getElements(
        e.operands[TakeOp::Tensor])[(before * size + ids[i / stride % ids.size()]) * stride +
                                    i % stride];
  });
}

/// It checks its ids, and so is not pure.
const ToyOp ops::Take({.name = "toy.take",
                       .operands = {2, 3},
                       .traits = OnTensors | TakesAxis,
                       .builtin = "take",
                       .needsStatic = staticFrom<TakeOp::Axis>,
                       .inferType = inferTake,
                       .evaluate = evaluateTake});

static Type inferDim(const TypeQuery &query) {
  query.getAxis();
  return query.getTensorType({});
}

const ToyOp ops::Dim({.name = "toy.dim",
                      .operands = 2,
                      .traits = Math,
                      .builtin = "dim",
                      .needsStatic = staticFrom<ReductionOp::Axis>,
                      .inferType = inferDim,
                      .evaluate = [](const Evaluation &e) {
                        return e.copy(double(e.query.getShape()[e.query.getAxis()]));
                      }});

} // namespace toy
