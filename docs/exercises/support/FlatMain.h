// For the exercises that follow values through a whole program, and are better off without calls.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

/// Inlines all but recursive functions into `main`, and takes its structs apart. What is left has
/// three operations with regions, `toy.if`, `toy.for` and `toy.while`, and no jump out of them.
Function flattenMain(Module &module);

} // namespace toy
