// How far a program's results may move when only its rounding changes.
//
// No fixed tolerance can say: cancellation or a `floor` makes one lost bit as large as you like,
// while `x / 3` has just one right answer. So the program is run again with noise added wherever
// the language allows rounding to vary, and each number may move about as far as it did then.
#pragma once

#include "ch4/tools/Trial.h"

namespace toy {

constexpr unsigned NoisyRuns = 8;

/// Disturbs the Toy dialect's sums, products and inexact functions, differently for each `run`.
void addNoise(Trial &trial, unsigned run);

struct Difference {
  size_t effect;     // It may be past the end of either trace.
  size_t number = 0; // Within that effect.
};

/// The first thing in `actual` that is not as in `expected`, and that the noisy traces do not
/// excuse. With none of those, every bit counts, except that all NaNs are equal.
std::optional<Difference> findDifference(const Trace &expected, const Trace &actual,
                                         ArrayRef<Trace> noisy = {});

/// How many effects come before the first that rounding can change in more than its numbers.
size_t countSettledEffects(const Trace &expected, ArrayRef<Trace> noisy);

} // namespace toy
