// A triangular solve reads `y[:i]` and writes `y[i]`. To save what it reads would take a square of
// memory. It takes far less to save what it overwrites, and to put that back on the way down: the
// backward loop then carries `y` too, as it stood in each turn.
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

/// For a result of a loop or an `if`: the tensor from before it that it only updates, or null.
Value findUpdated(Value result);

/// Whether a loop only updates the tensor, and in parts that have fewer axes than some it reads.
bool isWorthRewinding(Value result);

} // namespace toy
