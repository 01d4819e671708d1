// Outlining is inlining in reverse: an operation becomes a function of the values that it uses.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

/// The values from outside that `op` and its regions use.
Values getCapturedValues(Operation &op);

/// Those that its function would take. Constants go into the function instead, but most of a nest's
/// float constants become arguments, so that `x * 2` and `x * 3` come out as the same function.
Values getOutlinedArguments(Operation &op);

struct Outlined {
  Function function; // It has no name and no parent yet.
  Values arguments;
};

/// Makes a function that holds a clone of `op`.
Outlined outlineClone(Operation &op, Context &context);

/// Keeps one function of each text.
class SharedFunctions {
public:
  /// Adds `function` to `module` as `prefix` and a number, or erases it and gives its earlier twin.
  Function add(Function function, Module &module, StringRef prefix);

private:
  llvm::StringMap<Function> byText;
  unsigned count = 0;
};

/// Whether it calls or allocates, and so might meet a run-time error.
bool canFail(Function function);

} // namespace toy
