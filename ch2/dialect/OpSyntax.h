// The text of the Toy operations that do not use the default form.
#pragma once

#include "ch2/ir/OpDefinition.h"

namespace toy {

extern const OpSyntax ConstantSyntax;   // dense<1.0> : T
extern const OpSyntax CastSyntax;       // %0 : T to U
extern const OpSyntax ConversionSyntax; // (%0 : T) to U
extern const OpSyntax CallSyntax;       // @f(%0) : (T) -> U
extern const OpSyntax SliceSyntax;      // %0[%1, %2:%3, %4 size %5] : T -> U
extern const OpSyntax UpdateSyntax;     // %0[%1] = %2 : T -> U

} // namespace toy
