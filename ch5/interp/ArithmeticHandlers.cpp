// Runs the arithmetic that the loop level adds: on integers, and on vectors.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/interp/LoopHandlers.h"

#include <array>
#include <cmath>

namespace toy {

/// A vector is kept as a tensor of rank 1, and in a vector of i1 each lane is 0 or 1.
static void runOnLanes(Execution &execution, function_ref<double(const double *)> function) {
  std::array<const double *, 3> inputs{};
  for (unsigned i = 0; i < execution.size(); ++i)
    inputs[i] = getElements(execution[i]).data();
  RuntimeValue result = execution.take(execution.size() - 1);
  for (auto [lane, element] : llvm::enumerate(getMutableElements(result))) {
    std::array<double, 3> arguments{};
    for (unsigned i = 0; i < execution.size(); ++i)
      arguments[i] = inputs[i][lane];
    element = function(arguments.data());
  }
  execution.result() = std::move(result);
}

/// One f64 is a single lane.
static Handler onFloats(double (*function)(const double *)) {
  return [function](Execution &execution) { runOnLanes(execution, function); };
}

/// On vectors, the operation does what `twin` does to the elements of tensors.
static Handler orOnVectors(Handler onScalars, const OpDefinition &twin) {
  return [onScalars = std::move(onScalars), &twin](Execution &execution) {
    if (execution[0].object)
      return runOnLanes(execution, twin.element.compute);
    onScalars(execution);
  };
}

/// Unsigned, so that overflow wraps. The only integers in vectors are truths.
static Handler onIntegers(uint64_t (*function)(uint64_t, uint64_t)) {
  return [function](Execution &execution) {
    if (execution[0].object)
      return runOnLanes(execution, [&](const double *x) {
        return double(function(uint64_t(x[0]), uint64_t(x[1])));
      });
    execution.result().integer =
        int64_t(function(execution[BinaryOp::Lhs].integer, execution[BinaryOp::Rhs].integer));
  };
}

static void compareIntegers(Execution &execution) {
  int64_t a = execution[BinaryOp::Lhs].integer;
  int64_t b = execution[BinaryOp::Rhs].integer;
  Predicate predicate = getPredicate(execution.getOp());
  if (predicate == Predicate::UGE)
    execution.result().integer = uint64_t(a) >= uint64_t(b);
  else if (predicate == Predicate::SLT)
    execution.result().integer = a < b;
  else
    execution.result().integer = (a == b) == (predicate == Predicate::EQ);
}

static void compareFloats(Execution &execution) {
  const OpDefinition *comparison = FloatComparisons[size_t(getPredicate(execution.getOp()))];
  if (execution[0].object)
    return runOnLanes(execution, comparison->element.compute);
  std::array operands = {execution[BinaryOp::Lhs].number, execution[BinaryOp::Rhs].number};
  execution.result().integer = int64_t(comparison->element.compute(operands.data()));
}

static void runConstant(Execution &execution) {
  Value constant = execution.getOp().getResult();
  execution.result() = {.number = getFloatConstant(constant).value_or(0),
                        .integer = getIntegerConstant(constant).value_or(0)};
}

/// A number that does not fit may become any integer: every use checks by converting back.
static void runFloatToInteger(Execution &execution) {
  double number = execution[0].number;
  execution.result().integer = std::abs(number) < 0x1p63 ? int64_t(number) : 0;
}

static void runSelect(Execution &e) {
  e.result() = e[e[WhereOp::Condition].integer ? WhereOp::IfTrue : WhereOp::IfFalse];
}

/// A broadcast has one operand for all lanes.
static void runFromElements(Execution &execution) {
  auto type = execution.getOp().getResult().getType().cast<VectorType>();
  RuntimeValue result = makeTensor(type.getLanes());
  for (auto [lane, element] : llvm::enumerate(getMutableElements(result))) {
    const RuntimeValue &operand = execution[lane % execution.size()];
    element = isFloat(type.getElementType()) ? operand.number : double(operand.integer);
  }
  execution.result() = std::move(result);
}

/// Every number is kept as a double, so a narrower one is rounded after each operation.
static Handler withRounding(Handler plain) {
  return [plain = std::move(plain)](Execution &execution) {
    plain(execution);
    Type type = execution.getOp().getResult().getType();
    if (type.isElement() && getElementType(type) != ElementType::F64)
      for (double &lane : getMutableElements(execution.result()))
        lane = getInfo(getElementType(type)).round(lane);
  };
}

void addArithmeticHandlers(Handlers &handlers) {
  for (const OpDefinition *definition : ops::getAll())
    if (!definition->element.loopName.empty())
      handlers[definition] = withRounding(makeHandler(*definition));
  for (const OpDefinition *conversion : {&arith::ExtF, &arith::TruncF})
    handlers[conversion] = withRounding([](Execution &e) { e.result() = e[0]; });

  handlers[&arith::RemF] = onFloats([](const double *x) { return std::fmod(x[0], x[1]); });
  handlers[&math::FMA] =
      withRounding(onFloats([](const double *x) { return std::fma(x[0], x[1], x[2]); }));
  handlers[&vector::Broadcast] = runFromElements;
  handlers[&vector::FromElements] = runFromElements;
  handlers[&vector::Extract] = [](Execution &e) {
    e.result().number = getElements(e[0])[e.getOp().get(attr::Lane)];
  };

  using U = uint64_t;
  handlers[&arith::AddI] = onIntegers([](U a, U b) { return a + b; });
  handlers[&arith::SubI] = onIntegers([](U a, U b) { return a - b; });
  handlers[&arith::MulI] = onIntegers([](U a, U b) { return a * b; });
  handlers[&arith::DivUI] = onIntegers([](U a, U b) { return a / b; });
  handlers[&arith::MinSI] = onIntegers([](U a, U b) { return int64_t(a) < int64_t(b) ? a : b; });
  handlers[&arith::MaxSI] = onIntegers([](U a, U b) { return int64_t(a) < int64_t(b) ? b : a; });
  handlers[&arith::AndI] = onIntegers([](U a, U b) { return a & b; });
  handlers[&arith::OrI] = onIntegers([](U a, U b) { return a | b; });
  handlers[&arith::XOrI] = onIntegers([](U a, U b) { return a ^ b; });
  handlers[&arith::ShRUI] = onIntegers([](U a, U b) { return a >> b; });

  handlers[&arith::Constant] = runConstant;
  handlers[&arith::CmpF] = compareFloats;
  handlers[&arith::CmpI] = compareIntegers;
  handlers[&arith::Select] = orOnVectors(runSelect, ops::Where);
  handlers[&arith::SIToFP] = [](Execution &e) { e.result().number = double(e[0].integer); };
  handlers[&arith::UIToFP] =
      orOnVectors([](Execution &e) { e.result().number = double(U(e[0].integer)); }, ops::Truth);
  handlers[&arith::FPToSI] = runFloatToInteger;
  handlers[&arith::IndexCast] = [](Execution &e) { e.result().integer = e[0].integer; };
}

} // namespace toy
