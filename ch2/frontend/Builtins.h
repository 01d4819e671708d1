// The functions that every program can call.
#pragma once

#include "ch2/ir/OpDefinition.h"

#include "llvm/ADT/StringMap.h"

namespace toy {

/// A call of a builtin becomes one operation, whose definition says how many tensors it takes and
/// whether it has a result.
struct Builtin {
  const OpDefinition *op;
  bool takesPath = false; // Its first argument is a string, and not an operand.
};

using Builtins = llvm::StringMap<Builtin>;

Builtins getCoreBuiltins();

} // namespace toy
