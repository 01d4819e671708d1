// A triangular solve reads `y[:i]` and writes `y[i]`. To save what it reads would take a square of
// memory. It takes far less to save what it overwrites, and to put that back on the way down: the
// backward loop then carries `y` too, as it stood in each turn.
#pragma once

#include "ch4/grad/Reverser.h"

namespace toy {

// These build the opposite of the forward `op`, and give its results. Their callers see only
// adjoints: any tensors that are being rewound go in front of those, and are taken off again.

/// `reverseTurn` gets the number of turns already taken, and what the loop carries.
Values buildBackwardLoop(Reverser &r, Operation &op, Value turns, ArrayRef<Value> initial,
                         function_ref<Values(Value, ArrayRef<Value>)> reverseTurn);
/// `reverseSide` gets each side of `op` in turn, and gives values of these types.
Values buildBackwardIf(Reverser &r, Operation &op, Value condition, ArrayRef<Type> types,
                       function_ref<Values(Block &)> reverseSide);

} // namespace toy
