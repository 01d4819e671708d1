// What each element-wise operation does to one element. This table is their meaning.
#pragma once

#include "ch2/ir/OpDefinition.h"

#include <array>

namespace toy {

/// Takes one number for each operand.
using ScalarFunction = double (*)(const double *operands);

const OpTable<ScalarFunction> &getScalarFunctions();

/// The result of an element-wise operation, if all its operands are scalar constants.
std::optional<double> evaluateOnConstants(Operation &op);

/// These pass NaN on, and take 0 to be above -0.
double maximum(double a, double b);
double minimum(double a, double b);

/// The constants of `random`, which hashes a seed and a position with SplitMix64.
struct RandomRound {
  uint64_t multiplier;
  unsigned shift;
};
constexpr auto RandomRounds = std::to_array<RandomRound>(
    {{0x9E3779B97F4A7C15, 30}, {0xBF58476D1CE4E5B9, 27}, {0x94D049BB133111EB, 31}});

double getRandomElement(uint64_t seed, uint64_t position);

} // namespace toy
