// Runs the operations that give a tensor, each in the plainest way that is right.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Scalars.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch2/interp/Handlers.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Npy.h"

#include <array>

namespace toy {
namespace {

/// An operation whose shape rule has passed, so its operands are known to fit.
struct Evaluation {
  Execution &operands;
  const ShapeQuery &query;
  Shape shape; // Of the result.

  Operation &getOp() const { return operands.getOp(); }

  RuntimeValue generate(function_ref<double(int64_t)> getElement) const {
    RuntimeValue result = makeTensor(shape);
    for (auto [i, element] : llvm::enumerate(getMutableElements(result)))
      element = getElement(int64_t(i));
    return result;
  }

  RuntimeValue copy(ArrayRef<double> elements) const { return makeTensor(shape, elements); }
};

/// The part of a tensor that subscripts pick, in the terms of forEachOffset.
struct Window {
  Shape strides;
  int64_t start = 0;
};

} // namespace

ShapeQuery getShapeQuery(Execution &execution) {
  SmallVector<OperandInfo, 4> operands;
  for (unsigned i = 0; i < execution.size(); ++i)
    operands.push_back({getShape(execution[i]), execution[i].number});
  return {execution.getOp(), std::move(operands)};
}

static Handler withShapeRule(std::function<RuntimeValue(const Evaluation &)> evaluate) {
  return [evaluate = std::move(evaluate)](Execution &execution) {
    ShapeQuery query = getShapeQuery(execution);
    execution.result() = evaluate({execution, query, query.inferShape()});
  };
}

static RuntimeValue evaluateElementwise(const Evaluation &e, ScalarFunction function) {
  RuntimeValues inputs;
  for (unsigned i = 0; i < e.operands.size(); ++i)
    inputs.push_back(broadcastTo(e.operands[i], e.shape));
  return e.generate([&](int64_t position) {
    std::array<double, 3> arguments{};
    for (size_t i = 0; i < inputs.size(); ++i)
      arguments[i] = getElements(inputs[i])[position];
    return function(arguments.data());
  });
}

/// Counters and conditions are scalars, and have no shapes to work out.
static Handler handleElementwise(ScalarFunction function) {
  Handler onTensors =
      withShapeRule([function](const Evaluation &e) { return evaluateElementwise(e, function); });
  return [function, onTensors](Execution &execution) {
    std::array<double, 3> arguments{};
    for (unsigned i = 0; i < execution.size(); ++i) {
      if (execution[i].object)
        return onTensors(execution);
      arguments[i] = execution[i].number;
    }
    execution.result() = {.number = function(arguments.data())};
  };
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
  int64_t stride = e.query.size() == 1 ? 1 : getStrides(e.query.getShape(0))[e.query.getAxis()];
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

/// A vector on the left is one row, and on the right one column.
static RuntimeValue evaluateMatMul(const Evaluation &e) {
  ArrayRef<double> a = getElements(e.operands[0]);
  ArrayRef<double> b = getElements(e.operands[1]);
  size_t depth = e.query.getShape(0).back();
  size_t columns = b.size() / depth;
  RuntimeValue result = makeTensor(e.shape);
  llvm::MutableArrayRef<double> c = getMutableElements(result);
  for (size_t i = 0; i < a.size() / depth; ++i)
    for (size_t k = 0; k < depth; ++k)
      for (size_t j = 0; j < columns; ++j)
        c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
  return result;
}

static RuntimeValue evaluateTranspose(const Evaluation &e) {
  Shape strides = getStrides(e.query.getShape(0));
  std::ranges::reverse(strides);
  return gather(e.operands[0], e.shape, strides);
}

static RuntimeValue evaluateStack(const Evaluation &e) {
  int64_t rowSize = countElements(e.query.getShape(0));
  return e.generate([&](int64_t i) { return getElements(e.operands[i / rowSize])[i % rowSize]; });
}

static Window getWindow(const Evaluation &e, ArrayRef<AxisRange> ranges) {
  Window window;
  for (auto [range, stride] : llvm::zip(ranges, getStrides(e.query.getShape(0)))) {
    window.start += stride * (range.startOperand ? int64_t(e.operands[*range.startOperand].number)
                                                 : range.start);
    if (!range.isDropped)
      window.strides.push_back(stride);
  }
  return window;
}

static RuntimeValue evaluateSlice(const Evaluation &e) {
  Window window = getWindow(e, e.query.getRanges());
  return gather(e.operands[0], e.shape, window.strides, window.start);
}

static RuntimeValue evaluateUpdate(const Evaluation &e) {
  SmallVector<AxisRange> ranges = e.query.getRanges();
  Window window = getWindow(e, ranges);
  Shape placeShape = getKeptShape(ranges);
  RuntimeValue value = broadcastTo(e.operands[1], placeShape);
  const double *next = getElements(value).data();

  RuntimeValue result = e.operands.take(0);
  llvm::MutableArrayRef<double> elements = getMutableElements(result);
  forEachOffset(placeShape, window.strides, window.start,
                [&](int64_t offset) { elements[offset] = *next++; });
  return result;
}

static int64_t getCheckedAxisSize(const Evaluation &e) {
  return e.query.getShape(0)[e.getOp().getInteger("axis")];
}

static RuntimeValue checkIndex(const Evaluation &e) {
  double index = e.operands[1].number;
  auto size = double(getCheckedAxisSize(e));
  if (!runtime::isWhole(index) || index < -size || index >= size)
    runtime::failIndex(index, int64_t(size));
  return {.number = index < 0 ? index + size : index};
}

static RuntimeValue checkWindow(const Evaluation &e) {
  double start = e.operands[1].number;
  double length = e.operands[2].number;
  if (!runtime::isWhole(start) || start < 0 || start + length > double(getCheckedAxisSize(e)))
    runtime::failWindow(start, int64_t(length), getCheckedAxisSize(e));
  return e.operands[1];
}

static RuntimeValue checkBound(const Evaluation &e) {
  if (!runtime::isWhole(e.operands[0].number))
    runtime::failBound(e.operands[0].number);
  return e.operands[0];
}

static RuntimeValue checkSeed(const Evaluation &e) {
  double seed = e.operands[0].number;
  if (!runtime::isWhole(seed) || seed < 0 || seed >= double(runtime::SeedLimit))
    runtime::failSeed(seed);
  return e.operands[0];
}

static RuntimeValue evaluateLoad(const Evaluation &e) {
  RuntimeValue result = makeTensor(e.shape);
  runtime::loadNpy(e.getOp().getString("path").str(), getMutableElements(result).data(), e.shape);
  return result;
}

static RuntimeValue evaluateRange(const Evaluation &e) {
  double begin = e.operands.size() == 2 ? e.operands[0].number : 0;
  return e.generate([&](int64_t i) { return begin + double(i); });
}

static RuntimeValue evaluateRandom(const Evaluation &e) {
  return e.generate([&](int64_t i) { return getRandomElement(uint64_t(e.operands[0].number), i); });
}

static RuntimeValue evaluateReshape(const Evaluation &e) {
  return e.copy(getElements(e.operands[0]));
}

void addTensorHandlers(Handlers &handlers) {
  using E = const Evaluation &;
  const OpTable<RuntimeValue (*)(E)> evaluators = {
      {&ops::Constant,
       [](E e) { return e.copy(getConstant(e.getOp().getResult()).getElements()); }},
      {&ops::Cast, [](E e) { return e.operands[0]; }},
      {&ops::Sum, evaluateReduction},
      {&ops::Mean, evaluateReduction},
      {&ops::Max, evaluateReduction},
      {&ops::Min, evaluateReduction},
      {&ops::MatMul, evaluateMatMul},
      {&ops::Transpose, evaluateTranspose},
      {&ops::Stack, evaluateStack},
      {&ops::Reshape, evaluateReshape},
      {&ops::ReshapeTo, evaluateReshape},
      {&ops::Dim, [](E e) { return e.copy(double(e.query.getShape(0)[e.query.getAxis()])); }},
      {&ops::Zeros, [](E e) { return e.copy(0.0); }},
      {&ops::Ones, [](E e) { return e.copy(1.0); }},
      {&ops::Range, evaluateRange},
      {&ops::Random, evaluateRandom},
      {&ops::Slice, evaluateSlice},
      {&ops::Update, evaluateUpdate},
      {&ops::CheckIndex, checkIndex},
      {&ops::CheckWindow, checkWindow},
      {&ops::CheckBound, checkBound},
      {&ops::CheckSeed, checkSeed},
      {&ops::Load, evaluateLoad},
  };
  for (auto [definition, evaluate] : evaluators)
    handlers[definition] = withShapeRule(evaluate);
  for (auto [definition, function] : getScalarFunctions())
    handlers[definition] = handleElementwise(function);
}

} // namespace toy
