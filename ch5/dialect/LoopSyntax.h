// MLIR's text for the operations of the loop level. It is written, and never read.
#pragma once

#include "ch2/ir/OpDefinition.h"

namespace toy::syntax {

extern const OpSyntax Constant, Arithmetic, Comparison;
extern const OpSyntax Allocation, Access, Prefetch, Copy, Global, GetGlobal, Flatten;
extern const OpSyntax If, For, While, Condition, Parallel, ExecuteRegion;

} // namespace toy::syntax
