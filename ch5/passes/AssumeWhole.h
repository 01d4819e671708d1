// The part of version-loops that turns the f64 arithmetic of a loop's indices into integer
// arithmetic.
#pragma once

#include "ch5/lower/WholeNumbers.h"

namespace toy {

/// Takes the search for a fraction out of a loop's checks, and gives whether it found any. To
/// `risks` it adds the conditions under which that would be wrong. A counter that the loop carries
/// may become an `index`, and so may its result.
bool assumeWholeNumbers(Operation &loop, LoopBuilder &builder, Values &risks);

/// The product of two such numbers is still exact.
constexpr double Modest = 0x1p26;

/// One loop, the numbers in it that are taken to be whole, and the risks that this has cost.
struct Assumptions {
  LoopBuilder &b;
  Operation &loop;
  Values &risks;
  WholeNumbers &wholeNumbers;
};

/// If `number` is a counter, gives it an integer twin. `assumeWhole` is asked about its start and
/// its steps.
void trackCounter(Value number, Assumptions assumptions, function_ref<bool(Value)> assumeWhole);

} // namespace toy
