// The operations that gradients add to the Toy dialect, other than those of the tape.
#pragma once

#include "ch2/ir/OpDefinition.h"

namespace toy::ops {

/// Like a call, but it gives a struct: the callee's result, and its gradient by the first argument.
extern const OpDefinition Grad;
extern const OpDefinition StopGradient;

/// (adjoint, slope): their product, but 0 wherever the adjoint is, even if the slope is NaN.
extern const OpDefinition Chain;
/// The same, but 0 wherever either is. Second derivatives need it.
extern const OpDefinition ChainBoth;

} // namespace toy::ops
