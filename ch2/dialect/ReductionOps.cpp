// The operations that combine elements along an axis: reductions, running sums and products.
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "common/runtime/Error.h"

#include <cmath>

namespace toy {

static Shape getReducedShape(const TypeQuery &query) {
  if (query.size() == 1)
    return {};
  Shape result(query.getShape());
  result.erase(result.begin() + query.getAxis());
  return result;
}

static Type inferReduction(const TypeQuery &query) {
  return query.getTypeLikeInput(getReducedShape(query));
}

static Type inferPosition(const TypeQuery &query) {
  return query.getTensorType(getReducedShape(query));
}

int64_t countTerms(const TypeQuery &query) {
  return query.size() == 1 ? countElements(query.getShape()) : query.getShape()[query.getAxis()];
}

std::string explainNoTerms(const TypeQuery &query) {
  return "'" + query.op.getDefinition().builtin.str() +
         "' has no elements to choose from in shape " + query.format();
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
  if (count <= 1)
    return count == 0 ? 0 : *first;
  int64_t half = count / 2;
  return combine(reducePairwise(first, half, stride, combine),
                 reducePairwise(first + half * stride, count - half, stride, combine));
}

/// Gives each result from the terms that go into it.
static RuntimeValue
reduceEach(const Evaluation &e,
           function_ref<double(const double *first, int64_t count, int64_t stride)> reduce) {
  ArrayRef<double> input = getElements(e.operands[0]);
  int64_t count = countTerms(e.query);
  if (count == 0 && !e.getOp().is(ops::Sum) && !e.getOp().is(ops::Mean))
    fail(explainNoTerms(e.query));
  int64_t stride = e.query.size() == 1 ? 1 : getStrides(e.query.getShape())[e.query.getAxis()];
  return e.generate([&](int64_t position) {
    return reduce(count == 0 ? nullptr
                             : &input[position / stride * stride * count + position % stride],
                  count, stride);
  });
}

static RuntimeValue evaluateReduction(const Evaluation &e) {
  Operation &op = e.getOp();
  return reduceEach(e, [&](const double *first, int64_t count, int64_t stride) {
    if (op.is(ops::Max) || op.is(ops::Min))
      return reducePairwise(first, count, stride, op.is(ops::Max) ? maximum : minimum);
    // A sum starts from 0, so it is never -0.
    double sum = 0 + reducePairwise(first, count, stride, [](double a, double b) { return a + b; });
    return op.is(ops::Mean) ? sum / double(count) : sum;
  });
}

/// The first of equal elements wins, and the first NaN beats all.
static RuntimeValue evaluatePosition(const Evaluation &e) {
  double sign = e.getOp().is(ops::ArgMax) ? 1 : -1;
  return reduceEach(e, [&](const double *first, int64_t count, int64_t stride) {
    int64_t best = 0;
    for (int64_t i = 1; i < count && !std::isnan(first[best * stride]); ++i)
      if (!(sign * first[i * stride] <= sign * first[best * stride]))
        best = i;
    return double(best);
  });
}

static ToyOp reductionRow(StringRef name, StringRef help, Type (*inferType)(const TypeQuery &),
                          RuntimeValue (*evaluate)(const Evaluation &) = evaluateReduction) {
  return ToyOp({.name = name,
                .operands = {1, 2},
                .traits = Pure | OnTensors | TakesAxis | TakesKeepDims,
                .builtin = name.split('.').second,
                .help = help,
                .needsStatic = staticFrom<ReductionOp::Axis>,
                .inferType = inferType,
                .evaluate = evaluate});
}

const ToyOp ops::Sum = reductionRow(
    "toy.sum", "sum(x, axis=, keepdims=): the total, of all or along an axis", inferReduction);
const ToyOp ops::Mean =
    reductionRow("toy.mean", "mean(x, axis=, keepdims=): the average", inferReduction);
const ToyOp ops::Max =
    reductionRow("toy.max", "max(x, axis=, keepdims=): the largest element", inferExtreme);
const ToyOp ops::Min =
    reductionRow("toy.min", "min(x, axis=, keepdims=): the smallest element", inferExtreme);
const ToyOp ops::ArgMax =
    reductionRow("toy.argmax", "argmax(x, axis=, keepdims=): the position of the first largest",
                 inferPosition, evaluatePosition);
const ToyOp ops::ArgMin =
    reductionRow("toy.argmin", "argmin(x, axis=, keepdims=): the position of the first smallest",
                 inferPosition, evaluatePosition);

static Type inferKeepDims(const TypeQuery &query) {
  Shape kept(query.getShape(KeepDimsOp::Source));
  if (query.size() > KeepDimsOp::Axis)
    kept[query.getAxis(KeepDimsOp::Axis, KeepDimsOp::Source)] = 1;
  else
    llvm::fill(kept, 1);
  if (dropUnitAxes(kept) != dropUnitAxes(query.getShape()))
    fail("shape " + formatShape(query.getShape()) + " is no reduction of shape " +
         formatShape(query.getShape(KeepDimsOp::Source)));
  bool keeps = query.getStaticInteger(KeepDimsOp::Keeps, "'keepdims'") != 0;
  return query.getTypeLikeInput(keeps ? kept : query.getShape());
}

/// What `keepdims=` adds to a reduction: it puts back, with size 1, the axes that are gone.
const ToyOp ops::KeepDims({.name = "toy.keep_dims",
                           .operands = {3, 4},
                           .traits = Pure | OnTensors,
                           .needsStatic = staticFrom<KeepDimsOp::Keeps>,
                           .inferType = inferKeepDims,
                           .evaluate = [](const Evaluation &e) {
                             return e.copy(getElements(e.operands[0]));
                           }});

static Type inferCumSum(const TypeQuery &query) {
  query.getAxis();
  return query.getTypeLikeInput(query.getShape());
}

static RuntimeValue evaluateCumSum(const Evaluation &e) {
  int64_t size = e.shape[e.query.getAxis()];
  int64_t stride = getStrides(e.shape)[e.query.getAxis()];
  RuntimeValue result = e.copy(getElements(e.operands[0]));
  llvm::MutableArrayRef<double> sums = getMutableElements(result);
  for (int64_t i = 0; i < std::ssize(sums); ++i)
    if (i / stride % size > 0)
      sums[i] = getInfo(e.query.getElementType()).round(sums[i] + sums[i - stride]);
  return result;
}

const ToyOp ops::CumSum({.name = "toy.cumsum",
                         .operands = 2,
                         .traits = Pure | OnTensors | TakesAxis,
                         .builtin = "cumsum",
                         .help = "cumsum(x, axis): running sums along an axis",
                         .needsStatic = staticFrom<ReductionOp::Axis>,
                         .inferType = inferCumSum,
                         .evaluate = evaluateCumSum});

static ArrayRef<int64_t> getOwnBatch(ArrayRef<int64_t> shape) {
  return shape.drop_back(std::min<size_t>(shape.size(), 2));
}

Shape getBatch(const TypeQuery &query) {
  ArrayRef<int64_t> a = query.getShape(BinaryOp::Lhs);
  ArrayRef<int64_t> b = query.getShape(BinaryOp::Rhs);
  return broadcast(getOwnBatch(a), getOwnBatch(b));
}

static Type inferMatMul(const TypeQuery &query) {
  ArrayRef<int64_t> a = query.getShape(BinaryOp::Lhs);
  ArrayRef<int64_t> b = query.getShape(BinaryOp::Rhs);
  auto getShapes = [&] { return "shapes " + query.formatBoth(BinaryOp::Lhs, BinaryOp::Rhs); };
  if (a.empty() || b.empty())
    fail("a matrix product needs operands of rank 1 or more, not " + getShapes());
  query.match({BinaryOp::Lhs, unsigned(a.size() - 1)},
              {BinaryOp::Rhs, unsigned(getOwnBatch(b).size())},
              [&] { return "the inner sizes of a matrix product differ: " + getShapes(); });
  query.checkBroadcast(
      BinaryOp::Lhs, BinaryOp::Rhs,
      [&] { return "the leading axes of a matrix product do not broadcast: " + getShapes(); },
      /*ignored=*/2);
  Shape result = getBatch(query);
  llvm::append_range(result, a.drop_front(getOwnBatch(a).size()).drop_back());
  llvm::append_range(result, b.drop_front(getOwnBatch(b).size() + 1));
  return query.getTensorType(result, query.promote());
}

static RuntimeValue broadcastToBatch(const Evaluation &e, unsigned operand) {
  Shape shape = getBatch(e.query);
  llvm::append_range(shape, e.query.getShape(operand).take_back(2));
  return broadcastTo(e.operands[operand], shape);
}

/// Adds the product of two matrices to `c`. A row of `a` has `depth` elements.
static void addProduct(ArrayRef<double> a, ArrayRef<double> b, llvm::MutableArrayRef<double> c,
                       size_t depth) {
  size_t rows = a.size() / depth;
  size_t columns = b.size() / depth;
  for (size_t i = 0; i < rows; ++i)
    for (size_t k = 0; k < depth; ++k)
      for (size_t j = 0; j < columns; ++j)
        c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
}

/// A vector on the left is one row, and on the right one column.
static RuntimeValue evaluateMatMul(const Evaluation &e) {
  RuntimeValue left = broadcastToBatch(e, BinaryOp::Lhs);
  RuntimeValue right = broadcastToBatch(e, BinaryOp::Rhs);
  RuntimeValue result = makeTensor(e.shape);
  size_t depth = e.query.getShape(BinaryOp::Lhs).back();
  size_t count = depth == 0 || getElements(result).empty() ? 0 : countElements(getBatch(e.query));
  for (size_t i = 0; i < count; ++i) {
    auto matrix = [&](auto all) { return all.slice(all.size() / count * i, all.size() / count); };
    addProduct(matrix(getElements(left)), matrix(getElements(right)),
               matrix(getMutableElements(result)), depth);
  }
  return result;
}

const ToyOp ops::MatMul({.name = "toy.matmul",
                         .operands = 2,
                         .traits = Pure | OnTensors,
                         .builtin = "matmul",
                         .help = "matmul(a, b): the matrix product, a @ b",
                         .inferType = inferMatMul,
                         .evaluate = evaluateMatMul});

} // namespace toy
