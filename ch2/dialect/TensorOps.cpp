// The operations that make, rearrange and reduce whole tensors. Each has a type rule, which is
// NumPy's where NumPy has one; a meaning, in the plainest code that is right; and a row.
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"
#include "common/runtime/Error.h"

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

static Type inferRange(const TypeQuery &query) {
  int64_t begin = query.size() == 2 ? query.getStaticInteger(0, "a bound of 'range'") : 0;
  int64_t end = query.getStaticInteger(query.size() - 1, "a bound of 'range'");
  if (begin >= end)
    fail("the range from " + std::to_string(begin) + " to " + std::to_string(end) +
         " is empty, and a dimension must be at least 1");
  return query.getTensorType({end - begin});
}

static RuntimeValue evaluateRange(const Evaluation &e) {
  double begin = e.operands.size() == 2 ? e.operands[0].number : 0;
  return e.generate([&](int64_t i) { return begin + double(i); });
}

/// (end) or (begin, end)
const ToyOp ops::Range({.name = "toy.range",
                        .operands = {1, 2},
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
                       .inferType = [](const TypeQuery &query) -> Type {
                         return query.getTensorType(query.getShape());
                       },
                       .evaluate = [](const Evaluation &e) { return e.operands[0]; }});

static void verifyReshape(Operation &op) {
  require(op.getResult().getType().cast<TensorType>().isRanked(), "needs a result with a shape");
}

static Type inferReshape(const TypeQuery &query) {
  bool isDeclaration = query.op.is(ops::Reshape);
  ArrayRef<int64_t> from = query.getShape();
  Shape to = isDeclaration ? Shape(getShape(query.op.getResult()))
                           : query.getDimensions(ReshapeOp::Dimensions);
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

static Type inferTranspose(const TypeQuery &query) {
  return query.getTensorType(Shape(llvm::reverse(query.getShape())));
}

static RuntimeValue evaluateTranspose(const Evaluation &e) {
  Shape strides = getStrides(e.query.getShape());
  std::ranges::reverse(strides);
  return gather(e.operands[0], e.shape, strides);
}

const ToyOp ops::Transpose({.name = "toy.transpose",
                            .operands = 1,
                            .traits = Math,
                            .syntax = &ConversionSyntax,
                            .builtin = "transpose",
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

//===--- Reducing ---===//

static Type inferReduction(const TypeQuery &query) {
  if (query.size() == 1)
    return query.getTensorType({});
  Shape result(query.getShape());
  result.erase(result.begin() + query.getAxis());
  return query.getTensorType(result);
}

/// In many languages `max(a, b)` is the larger of two values.
static Type inferExtreme(const TypeQuery &query) {
  try {
    return inferReduction(query);
  } catch (const ProgramError &error) {
    fail(error.what() + std::string("; to compare two values, use 'maximum' or 'minimum'"));
  }
}

/// Combines the two halves of the terms, each in the same way. In a running total, each small term
/// would meet a large one and lose its last bits.
static double reducePairwise(const double *first, int64_t count, int64_t stride,
                             double (*combine)(double, double)) {
  if (count == 1)
    return *first;
  int64_t half = count / 2;
  return combine(reducePairwise(first, half, stride, combine),
                 reducePairwise(first + half * stride, count - half, stride, combine));
}

static RuntimeValue evaluateReduction(const Evaluation &e) {
  Operation &op = e.getOp();
  ArrayRef<double> input = getElements(e.operands[0]);
  int64_t length = int64_t(input.size()) / countElements(e.shape);
  int64_t stride = e.query.size() == 1 ? 1 : getStrides(e.query.getShape())[e.query.getAxis()];
  return e.generate([&](int64_t position) {
    const double *first = &input[position / stride * stride * length + position % stride];
    if (op.is(ops::Max) || op.is(ops::Min))
      return reducePairwise(first, length, stride, op.is(ops::Max) ? maximum : minimum);
    // A sum starts from 0, so it is never -0.
    double sum =
        0 + reducePairwise(first, length, stride, [](double a, double b) { return a + b; });
    return op.is(ops::Mean) ? sum / double(length) : sum;
  });
}

static ToyOp reductionRow(StringRef name, Type (*inferType)(const TypeQuery &)) {
  return ToyOp({.name = name,
                .operands = {1, 2},
                .traits = Math,
                .builtin = name.split('.').second,
                .needsStatic = staticFrom<ReductionOp::Axis>,
                .inferType = inferType,
                .evaluate = evaluateReduction});
}

const ToyOp ops::Sum = reductionRow("toy.sum", inferReduction);
const ToyOp ops::Mean = reductionRow("toy.mean", inferReduction);
const ToyOp ops::Max = reductionRow("toy.max", inferExtreme);
const ToyOp ops::Min = reductionRow("toy.min", inferExtreme);

static Type inferMatMul(const TypeQuery &query) {
  ArrayRef<int64_t> a = query.getShape(BinaryOp::Lhs);
  ArrayRef<int64_t> b = query.getShape(BinaryOp::Rhs);
  if (a.empty() || a.size() > 2 || b.empty() || b.size() > 2)
    fail("a matrix product needs operands of rank 1 or 2, not shapes " + formatBoth(a, b));
  if (a.back() != b.front())
    fail("the inner sizes of a matrix product differ: shapes " + formatBoth(a, b));
  Shape result(a.drop_back());
  llvm::append_range(result, b.drop_front());
  return query.getTensorType(result);
}

/// A vector on the left is one row, and on the right one column.
static RuntimeValue evaluateMatMul(const Evaluation &e) {
  ArrayRef<double> a = getElements(e.operands[BinaryOp::Lhs]);
  ArrayRef<double> b = getElements(e.operands[BinaryOp::Rhs]);
  size_t depth = e.query.getShape(BinaryOp::Lhs).back();
  size_t columns = b.size() / depth;
  RuntimeValue result = makeTensor(e.shape);
  llvm::MutableArrayRef<double> c = getMutableElements(result);
  for (size_t i = 0; i < a.size() / depth; ++i)
    for (size_t k = 0; k < depth; ++k)
      for (size_t j = 0; j < columns; ++j)
        c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
  return result;
}

const ToyOp ops::MatMul({.name = "toy.matmul",
                         .operands = 2,
                         .traits = Math,
                         .builtin = "matmul",
                         .inferType = inferMatMul,
                         .evaluate = evaluateMatMul});

} // namespace toy
