// Deep copies of IR. A copy reads each operand through a mapping, and adds its own values to it.
// Specialisation, inlining and fusion are all this, with something put in the mapping beforehand.
#pragma once

#include "ch2/ir/Builder.h"
#include "ch2/ir/Function.h"
#include "ch4/cloning/IRMapping.h"
#include "common/Diagnostics.h"

namespace toy {

/// The copy belongs to no block.
Operation *clone(Operation &op, IRMapping &mapping);

/// Copies a block, less its terminator, to the builder's insertion point, with `arguments` for its
/// arguments. Returns what the terminator would have passed on.
Values cloneBlockInline(Builder &builder, Block &block, ArrayRef<Value> arguments);

/// The copy has no parent. An argument that `mapping` already has a value for is dropped from it.
Function clone(Function function, IRMapping &mapping);
Function clone(Function function);

/// Gives `dest`, which has no body yet, a copy of the body of `source`, and merges their
/// attributes. If the two conflict, this reports why and changes nothing.
LogicalResult cloneInto(Function source, Function dest, IRMapping &mapping,
                        Diagnostics &diagnostics);

} // namespace toy
