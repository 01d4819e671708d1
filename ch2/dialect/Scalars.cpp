// One row for each element-wise operation.
#include "ch2/dialect/Scalars.h"

#include "ch2/dialect/Ops.h"

#include <cmath>

namespace toy {

/// C's `fmod` is exact, but has the sign of `a`.
static double modulo(double a, double b) {
  double rest = std::fmod(a, b);
  if (rest == 0)
    return std::copysign(0, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

const OpTable<ScalarFunction> &getScalarFunctions() {
  using In = const double *;
  static const OpTable<ScalarFunction> Table = {
      {&ops::Add, [](In x) { return x[0] + x[1]; }},
      {&ops::Sub, [](In x) { return x[0] - x[1]; }},
      {&ops::Mul, [](In x) { return x[0] * x[1]; }},
      {&ops::Div, [](In x) { return x[0] / x[1]; }},
      {&ops::Mod, [](In x) { return modulo(x[0], x[1]); }},
      {&ops::Neg, [](In x) { return -x[0]; }},
      {&ops::Lt, [](In x) { return double(x[0] < x[1]); }},
      {&ops::Le, [](In x) { return double(x[0] <= x[1]); }},
      {&ops::Gt, [](In x) { return double(x[0] > x[1]); }},
      {&ops::Ge, [](In x) { return double(x[0] >= x[1]); }},
      {&ops::Eq, [](In x) { return double(x[0] == x[1]); }},
      {&ops::Ne, [](In x) { return double(x[0] != x[1]); }},
      {&ops::Not, [](In x) { return double(x[0] == 0); }},
      {&ops::Truth, [](In x) { return double(x[0] != 0); }},
      {&ops::Abs, [](In x) { return std::abs(x[0]); }},
      {&ops::Sqrt, [](In x) { return std::sqrt(x[0]); }},
      {&ops::Exp, [](In x) { return std::exp(x[0]); }},
      {&ops::Log, [](In x) { return std::log(x[0]); }},
      {&ops::Sin, [](In x) { return std::sin(x[0]); }},
      {&ops::Cos, [](In x) { return std::cos(x[0]); }},
      {&ops::Tanh, [](In x) { return std::tanh(x[0]); }},
      {&ops::Floor, [](In x) { return std::floor(x[0]); }},
      {&ops::Pow, [](In x) { return std::pow(x[0], x[1]); }},
      {&ops::Maximum, [](In x) { return maximum(x[0], x[1]); }},
      {&ops::Minimum, [](In x) { return minimum(x[0], x[1]); }},
      {&ops::Where, [](In x) { return x[0] != 0 ? x[1] : x[2]; }},
  };
  return Table;
}

std::optional<double> evaluateOnConstants(Operation &op) {
  SmallVector<double, 3> numbers;
  for (Value operand : op.getOperands()) {
    std::optional<double> number = getScalarConstant(operand);
    if (!number)
      return std::nullopt;
    numbers.push_back(*number);
  }
  return getScalarFunctions().at(&op.getDefinition())(numbers.data());
}

double maximum(double a, double b) {
  if (a == b)
    return std::signbit(a) ? b : a;
  return a > b || std::isnan(a) ? a : b;
}

double minimum(double a, double b) { return -maximum(-a, -b); }

double getRandomElement(uint64_t seed, uint64_t position) {
  uint64_t z = (seed << 32) + position + 1;
  for (RandomRound round : RandomRounds) {
    z *= round.multiplier;
    z ^= z >> round.shift;
  }
  return double(z >> 11) * 0x1p-53;
}

} // namespace toy
