// The operations that kernels add to the Toy dialect.
#pragma once

#include "ch2/ir/Function.h"

namespace toy::ops {

/// (arguments..., sizes...) {callee, grid}, where `grid` counts the sizes.
extern const OpDefinition Launch;
/// (axis)
extern const OpDefinition Thread;
/// {sizes}: a launch whose kernel has been inlined. Its region runs once for each point, with the
/// point as its arguments, and what it yields is stacked. It exists only just before lowering.
extern const OpDefinition Grid;

} // namespace toy::ops

namespace toy {

namespace attr {
constexpr AttrName<IntegerAttr> GridRank = "grid";
constexpr AttrName<ArrayAttr> Sizes = "sizes";
} // namespace attr

/// Throws unless the sizes of a launch are static dimensions.
Shape getGrid(Operation &launch);
/// The {sizes} of a toy.grid.
Shape getGridSizes(Operation &grid);

} // namespace toy
