// Adds the noise, and compares traces in its light.
#include "ch4/tools/Rounding.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "common/runtime/Checks.h"

#include <cfloat>
#include <cmath>
#include <random>

namespace toy {
namespace {

class Noise {
public:
  explicit Noise(unsigned run) : run(run), random(run) {}

  /// `number`, moved by up to `bound`: up, down, to a round number, or at random. Round numbers
  /// make sums equal that were only nearly so.
  double disturb(double number, double bound) {
    if (std::isinf(bound)) // Some order of additions may overflow.
      return std::isnan(number) ? 0 : NAN;
    if (bound == 0 || !std::isfinite(number))
      return number;
    if (run < 2)
      return run == 0 ? number + bound : number - bound;
    if (run == 2)
      return number - std::remainder(number, std::exp2(std::ceil(std::log2(bound))));
    return number + bound * std::uniform_real_distribution(-1.0, 1.0)(random);
  }

private:
  unsigned run;
  std::mt19937 random;
};

double getEpsilon(const RuntimeValue &tensor) {
  return tensor.type == ElementType::F32 ? FLT_EPSILON : DBL_EPSILON;
}

/// The most that the order of its additions can change a result of this sum or product.
double boundRoundingError(Execution &e) {
  bool isProduct = e.getOp().is(ops::MatMul);
  auto terms = double(isProduct ? getShape(e[0]).back() : countTerms(getTypeQuery(e)));
  double total = terms;
  bool areWhole = true;
  for (unsigned i = 0; i < (isProduct ? 2U : 1U); ++i) {
    double largest = 0;
    for (double element : getElements(e[i])) {
      if (!std::isfinite(element))
        continue;
      largest = std::max(largest, std::abs(element));
      areWhole &= runtime::isWhole(element);
    }
    total *= largest;
  }
  bool isExact = terms == 1 || (areWhole && total * getEpsilon(e.result()) <= 2);
  return isExact ? 0 : (e.getOp().is(ops::Mean) ? 1 : terms) * getEpsilon(e.result()) * total;
}

bool isRounded(const OpDefinition *op) { return (op->traits & Inexact) != 0; }

/// Its result keeps its type.
void roundAgain(RuntimeValue &tensor) {
  ElementType type = std::exchange(tensor.type, ElementType::F64);
  tensor = convert(std::move(tensor), type);
}

bool areIdentical(double a, double b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

bool haveSameAction(const Trace &a, const Trace &b, size_t i) {
  if (i >= a.effects.size() || i >= b.effects.size())
    return i >= a.effects.size() && i >= b.effects.size();
  return a.effects[i].action == b.effects[i].action;
}

bool isExcused(double expected, double actual, Difference where, ArrayRef<Trace> noisy) {
  // A few runs may all miss the farthest that a number can go.
  constexpr double Margin = 16;
  return llvm::any_of(noisy, [&](const Trace &trace) {
    double moved = trace.effects[where.effect].numbers[where.number];
    return !areIdentical(moved, expected) &&
           (!std::isfinite(moved - expected) ||
            std::abs(actual - expected) <= Margin * std::abs(moved - expected));
  });
}

} // namespace

void addNoise(Trial &trial, unsigned run) {
  auto noise = std::make_shared<Noise>(run);
  for (const OpDefinition *sum : {&ops::Sum, &ops::Mean, &ops::MatMul})
    trial.wrap(*sum, [noise](Execution &e, const Handler &plain) {
      plain(e);
      double bound = boundRoundingError(e);
      for (double &element : getMutableElements(e.result()))
        element = noise->disturb(element, bound);
      roundAgain(e.result());
    });
  // A whole result, such as pow(2, 3), is left alone: it may well be an index or a dimension.
  for (const OpDefinition *function : llvm::make_filter_range(ops::getAll(), isRounded))
    trial.wrap(*function, [noise](Execution &e, const Handler &plain) {
      plain(e);
      for (double &element : getMutableElements(e.result()))
        if (std::isfinite(element) &&
            (!runtime::isWhole(element) || std::abs(element) * getEpsilon(e.result()) > 2))
          element = noise->disturb(element, 4 * getEpsilon(e.result()) * std::abs(element));
      roundAgain(e.result());
    });
}

size_t countSettledEffects(const Trace &expected, ArrayRef<Trace> noisy) {
  for (size_t i = 0; i <= expected.effects.size(); ++i)
    if (!llvm::all_of(noisy, [&](const Trace &t) { return haveSameAction(expected, t, i); }))
      return i;
  return SIZE_MAX;
}

std::optional<Difference> findDifference(const Trace &expected, const Trace &actual,
                                         ArrayRef<Trace> noisy) {
  size_t settled = countSettledEffects(expected, noisy);
  for (const Trace *trace : {&expected, &actual})
    if (trace->isCutShort)
      settled = std::min(settled, trace->effects.size());
  for (size_t i = 0; i < std::min(settled, expected.effects.size() + 1); ++i) {
    if (!haveSameAction(expected, actual, i))
      return Difference{i};
    if (i == expected.effects.size())
      break;
    for (auto [n, before, after] :
         llvm::enumerate(expected.effects[i].numbers, actual.effects[i].numbers))
      if (!areIdentical(before, after) && !isExcused(before, after, {i, n}, noisy))
        return Difference{i, n};
  }
  if (!actual.effects.empty() && actual.effects.back().isFault)
    return Difference{actual.effects.size() - 1};
  return std::nullopt;
}

} // namespace toy
