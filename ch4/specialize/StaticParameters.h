// Finds the parameters that a function needs to be static, such as `n` in `zeros(n + 1)`.
// Only for those is a function cloned for each constant: `fib(30)` must not make thirty clones.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/specialize/ShapeModel.h"

namespace toy {

/// The values that decide a shape, the functions' arguments among them.
DenseSet<Value> findValuesNeededStatic(Module &module, const ShapeModels &models);

} // namespace toy
