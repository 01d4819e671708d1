// Tells the forward pass of a gradient from its backward pass, for the page of --explore.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

/// Visits the operations of a function that the `grad` pass has just built, outer ones first.
void walkGradient(Function function, function_ref<void(Operation &, bool isBackward)> visit);

} // namespace toy
