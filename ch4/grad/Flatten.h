// Differentiation starts from a plainer copy of the function. In it there are no structs and no
// calls of small functions, and each loop has a counter as its first block argument.
#pragma once

#include "ch2/ir/CallGraph.h"
#include "ch4/cloning/FlatValues.h"
#include "ch4/rewrite/Rewriter.h"

namespace toy {

class Flattener : FlatValues {
public:
  explicit Flattener(Module &module);

  /// The copy joins the module. The functions that it still calls are flat too.
  Function flatten(Function function);

private:
  Values copyBlock(Block &block, ArrayRef<Value> arguments);
  Values copy(Operation &op);
  Values copyBranchOrFor(Operation &op);
  Values copyAsCountedWhile(Operation &loop);
  Values copyCall(Operation &call);

  Module &module;
  CallGraph graph;
  Rewriter rewriter;
  DenseMap<Function, Function> copies;
};

/// The tensors in some values, in order.
Values unpack(Builder &builder, ArrayRef<Value> values);
/// The other way round. It takes what it needs from the front of the list.
Value pack(Builder &builder, Type type, ArrayRef<Value> &tensors);

// These, in Views.cpp, keep slices, transposes and reshapes from needing adjoints in each turn.

void readThroughViews(Function function);
/// Only for the function that a `grad` names. Any other may itself be called in a loop.
void hoistViews(Function function);

} // namespace toy
