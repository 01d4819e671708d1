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

static ToyOp fillRow(StringRef name, StringRef help, RuntimeValue (*evaluate)(const Evaluation &)) {
  return ToyOp({.name = name,
                .operands = atLeast(0),
                .traits = Math,
                .builtin = name.split('.').second,
                .help = help,
                .getSizeRole = dimensionsFrom<0>,
                .inferType = [](const TypeQuery &query) -> Type {
                  return query.getTensorType(query.getDimensions());
                },
                .evaluate = evaluate});
}

const ToyOp ops::Zeros = fillRow("toy.zeros", "zeros(sizes...): a tensor of zeros",
                                 [](const Evaluation &e) { return e.copy(0.0); });
const ToyOp ops::Ones = fillRow("toy.ones", "ones(sizes...): a tensor of ones",
                                [](const Evaluation &e) { return e.copy(1.0); });

static Type inferSame(const TypeQuery &query) { return query.getTypeLikeInput(query.getShape()); }

const ToyOp ops::ZerosLike({.name = "toy.zeros_like",
                            .operands = 1,
                            .traits = Math | OnFields,
                            .builtin = "zeros_like",
                            .help = "zeros_like(x): zeros with the shape and the element type of x",
                            .inferType = inferSame,
                            .evaluate = [](const Evaluation &e) { return e.copy(0.0); }});

static Type inferRange(const TypeQuery &query) {
  int64_t begin = query.size() > 1 ? query.getInteger(0) : 0;
  int64_t end = query.getInteger(query.size() > 1 ? 1 : 0);
  int64_t step = query.size() > 2 ? query.getStep(2) : 1;
  if (begin == Dynamic || end == Dynamic)
    return query.getTensorType({Dynamic});
  int64_t count = std::max<int64_t>(0, llvm::divideCeilSigned(end - begin, step));
  return query.getTensorType({count + int64_t(count == Dynamic)}); // That is too many, and no `?`.
}

static RuntimeValue evaluateRange(const Evaluation &e) {
  auto begin = int64_t(e.operands.size() > 1 ? e.operands[0].number : 0);
  auto step = int64_t(e.operands.size() > 2 ? e.operands[2].number : 1);
  return e.generate([&](int64_t i) { return double(begin + i * step); });
}

/// (end), (begin, end) or (begin, end, step)
const ToyOp ops::Range(
    {.name = "toy.range",
     .operands = {1, 3},
     .traits = Math,
     .builtin = "range",
     .help = "range(a, b, step): the whole numbers from a, or 0, to just before b",
     .needsStatic = staticFrom<2>,
     .getSizeRole = [](Operation &,
                       unsigned operand) { return operand < 2 ? "a bound of 'range'" : nullptr; },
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

const ToyOp ops::Random(
    {.name = "toy.random",
     .operands = atLeast(1),
     .traits = Math,
     .verify = verifyRandom,
     .builtin = "random",
     .help = "random(seed, sizes...): numbers from 0 up to 1, the same for the same seed",
     .getSizeRole = dimensionsFrom<RandomOp::Dimensions>,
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

/// The interpreter converts every result to its type, so a conversion has nothing left to do.
static RuntimeValue evaluateConversion(const Evaluation &e) { return e.operands[0]; }

static Type inferCast(const TypeQuery &query) {
  auto stated = query.op.getResult().getType().cast<TensorType>();
  return query.getTensorType(query.forgetStatedSizes(Shape(query.getShape())),
                             stated.isRanked() ? stated.getElementType() : query.getElementType());
}

/// Gives its operand, but never as a static value. If its result has a type, it takes that one's
/// element type and `?`s.
const ToyOp ops::Cast({.name = "toy.cast",
                       .operands = 1,
                       .traits = Math,
                       .syntax = &CastSyntax,
                       .inferType = inferCast,
                       .evaluate = evaluateConversion});

template <ElementType To> static ToyOp conversionRow(StringRef name, StringRef help) {
  return ToyOp({.name = name,
                .operands = 1,
                .traits = Math | OnFields,
                .builtin = getInfo(To).name,
                .help = help,
                .inferType = [](const TypeQuery &query) -> Type {
                  return query.getTensorType(query.getShape(), To);
                },
                .evaluate = evaluateConversion});
}

const ToyOp ops::F32 = conversionRow<ElementType::F32>("toy.f32", "f32(x): x, rounded to 32 bits");
const ToyOp ops::F64 = conversionRow<ElementType::F64>("toy.f64", "f64(x): x, in 64 bits");

static Type inferCastLike(const TypeQuery &query) {
  return query.getTensorType(query.getShape(), query.getElementType(BinaryOp::Rhs));
}

const ToyOp ops::CastLike({.name = "toy.cast_like",
                           .operands = 2,
                           .traits = Math | OnFields,
                           .builtin = "cast_like",
                           .help = "cast_like(v, x): v, with the element type of x",
                           .inferType = inferCastLike,
                           .evaluate = evaluateConversion});

static void verifyReshape(Operation &op) {
  require(op.getResult().getType().cast<TensorType>().isRanked(), "needs a result with a shape");
}

Shape getAskedShape(const TypeQuery &query) {
  if (query.op.is(ops::ReshapeLike))
    return Shape(query.getShape(BinaryOp::Rhs));
  Shape shape(query.op.is(ops::Reshape) ? getShape(query.op.getResult()) : ArrayRef<int64_t>());
  llvm::replace(shape, Dynamic, int64_t(-1));
  for (unsigned i = ReshapeOp::Dimensions; i < query.size(); ++i)
    shape.push_back(query.getInteger(i));
  return shape;
}

std::string explainBadReshape(const TypeQuery &query) {
  return "cannot reshape " + query.format() + " to " + formatShape(getAskedShape(query)) +
         ": the element counts differ";
}

/// A size of -1 is whatever the others leave.
static Type inferReshape(const TypeQuery &query) {
  bool isDeclaration = query.op.is(ops::Reshape);
  Shape shape = getAskedShape(query);
  int64_t count = countElements(query.getShape());
  int64_t others = 1;
  for (int64_t size : shape)
    others = size == -1 ? others : multiplySizes(others, checkDimension(size));
  bool isLate = count == Dynamic || llvm::is_contained(shape, Dynamic);
  size_t open = llvm::count(shape, -1);
  if (open > 1)
    fail("only one size can be -1");
  bool isFill = isDeclaration && query.getShape().empty() && open == 0;
  if (open > 0 ? others == 0 || (!isLate && count % others != 0)
               : !isLate && !isFill && count != others)
    fail(explainBadReshape(query));
  if (open > 0)
    llvm::replace(shape, int64_t(-1), isLate ? Dynamic : count / others);
  return query.getTypeLikeInput(isDeclaration ? query.forgetStatedSizes(shape) : shape);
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

const ToyOp ops::ReshapeTo(
    {.name = "toy.reshape_to",
     .operands = atLeast(1),
     .traits = Math,
     .builtin = "reshape",
     .help = "reshape(x, sizes...): the same elements in a new shape; one size may be -1",
     .getSizeRole = dimensionsFrom<ReshapeOp::Dimensions>,
     .inferType = inferReshape,
     .evaluate = evaluateReshape});

const ToyOp ops::ReshapeLike({.name = "toy.reshape_like",
                              .operands = 2,
                              .traits = Math,
                              .builtin = "reshape_like",
                              .help = "reshape_like(v, x): the elements of v, in the shape of x",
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
    fail("'transpose' must be given each axis of shape " + query.format() + " once, or none");
  return order;
}

static Shape permute(ArrayRef<int64_t> list, const TypeQuery &query) {
  return Shape(llvm::map_range(getPermutation(query), [&](unsigned axis) { return list[axis]; }));
}

static Type inferTranspose(const TypeQuery &query) {
  return query.getTypeLikeInput(permute(query.getShape(), query));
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
                          .help = "transpose(x, axes...): the axes in that order, or reversed",
                          .needsStatic = staticFrom<1>,
                          .inferType = inferTranspose,
                          .evaluate = evaluateTranspose});

/// The shape that the first `count` operands share, but along the axis `except`.
static Shape matchParts(const TypeQuery &query, unsigned count, std::optional<unsigned> except,
                        const std::string &rule) {
  Shape result(query.getShape());
  for (unsigned i = 1; i < count; ++i) {
    if (query.getShape(i).size() != result.size())
      fail(rule + query.formatBoth(0, i));
    for (auto [axis, size] : llvm::enumerate(result)) {
      // Each is held against the first that has the size in its most exact form.
      unsigned known = 0;
      while (query.getShape(known)[axis] != size)
        ++known;
      if (axis != except)
        size = query.match({known, unsigned(axis)}, {i, unsigned(axis)},
                           [&] { return rule + query.formatBoth(known, i); });
    }
  }
  return result;
}

static Type inferStack(const TypeQuery &query) {
  Shape result = matchParts(query, query.size(), std::nullopt,
                            "the elements of '[...]' must have one shape, but these have ");
  result.insert(result.begin(), query.size());
  return query.getTensorType(result, query.promote());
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
  unsigned parts = query.size() - 1;
  unsigned axis = query.getAxis(parts);
  Shape result = matchParts(query, parts, axis,
                            "'concat' needs shapes that differ only along axis " +
                                std::to_string(axis) + ", not ");
  for (unsigned i = 1; i < parts && result[axis] != Dynamic; ++i) {
    int64_t length = query.getShape(i)[axis];
    if (length != Dynamic && result[axis] + length > MaxElements)
      fail("'concat' would give more elements than the limit of 2^53");
    result[axis] = std::min(result[axis] + length, Dynamic);
  }
  return query.getTensorType(result, query.promote());
}

/// For each index of the axes before that one, each part gives one stretch of its elements.
static RuntimeValue evaluateConcat(const Evaluation &e) {
  int64_t stretches = countElements(e.shape.take_front(e.query.getAxis(e.query.size() - 1)));
  RuntimeValue result = makeTensor(e.shape);
  double *next = getMutableElements(result).data();
  for (int64_t stretch = 0; stretch < stretches && !getElements(result).empty(); ++stretch)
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
                         .help = "concat(a, b, ..., axis=0): the tensors, joined along an axis",
                         .needsStatic = staticLast,
                         .inferType = inferConcat,
                         .evaluate = evaluateConcat});

static Type inferTake(const TypeQuery &query) {
  unsigned axis = query.getAxis(TakeOp::Axis);
  Shape result(query.getShape().take_front(axis));
  llvm::append_range(result, query.getShape(TakeOp::Ids));
  llvm::append_range(result, query.getShape().drop_front(axis + 1));
  return query.getTypeLikeInput(result);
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
                       .help = "take(x, ids, axis=0): the parts of x at those positions",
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
                      .help = "dim(x, axis): the size of an axis",
                      .needsStatic = staticFrom<ReductionOp::Axis>,
                      .inferType = inferDim,
                      .evaluate = [](const Evaluation &e) {
                        return e.copy(double(e.query.getShape()[e.query.getAxis()]));
                      }});

} // namespace toy
