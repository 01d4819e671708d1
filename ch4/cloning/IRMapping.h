// An IRMapping says what stands for what: "where the original has this value, use that one".
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

class IRMapping {
public:
  void map(Value from, Value to) {
    values[from] = to;
    clonedArguments.erase(from);
  }
  void map(ArrayRef<Value> from, ArrayRef<Value> to) {
    for (auto [original, replacement] : llvm::zip_equal(from, to))
      map(original, replacement);
  }

  /// Null if there is no entry.
  Value lookup(Value from) const { return values.lookup(from); }
  /// A value with no entry stands for itself.
  Value lookupOrDefault(Value from) const { return values.lookup_or(from, from); }

  /// Cloning a function drops the arguments that the caller has mapped, and maps the others. If
  /// the two looked alike, a second clone with the same mapping would drop every argument.
  void mapClonedArgument(Value from, Value to) {
    values[from] = to;
    clonedArguments.insert(from);
  }
  bool isMappedByCaller(Value argument) const {
    return values.contains(argument) && !clonedArguments.contains(argument);
  }

private:
  DenseMap<Value, Value> values;
  DenseSet<Value> clonedArguments;
};

} // namespace toy
