// Lowers one function from the Toy dialect, by building its replacement. A struct becomes the list
// of its tensors, a scalar becomes an f64, and every other tensor comes from a nest.
#pragma once

#include "ch2/ir/CallGraph.h"
#include "ch4/passes/PassManager.h"
#include "ch5/dialect/LoopBuilder.h"
#include "ch5/lower/WholeNumbers.h"

#include <functional>

namespace toy {

class Lowering;

/// Builds what one operation becomes, and returns what stands for its results.
using LoweringRule = std::function<Values(Lowering &, Operation &)>;
using LoweringRules = OpTable<LoweringRule>;

void addControlLowerings(LoweringRules &rules);
void addElementwiseLowerings(LoweringRules &rules);
void addTensorLowerings(LoweringRules &rules);
void addReductionLowerings(LoweringRules &rules);
void addEffectLowerings(LoweringRules &rules);

/// Replaces every function in the module.
Pass createLowerPass(const LoweringRules &rules);

class Lowering : public LoopBuilder {
public:
  /// What the lowerings of a module's functions share.
  struct Program {
    const LoweringRules &rules;
    CallGraph graph;
    DenseMap<Function, Function> lowered;
  };

  Lowering(Program &program, Function source);
  void run();

  /// What stands for a tensor, and for any values, with structs taken apart.
  Value get(Value original) const { return replacements.at(original).front(); }
  Values getAll(ArrayRef<Value> originals) const;
  SmallVector<Type> lowerTypes(ArrayRef<Type> types);

  /// Returns what stands for the operands of the block's terminator.
  Values lowerBlock(Block &block, ArrayRef<Value> arguments);
  Values emitCall(Function callee, Values arguments);

  /// An element of a lowered value. A scalar is its own element.
  Value read(Value value, ArrayRef<Value> indices);
  /// Like read, but for indices into a larger shape that `value` is broadcast to.
  Value readBroadcast(Value value, ArrayRef<Value> indices);
  /// A nest that makes a new tensor, or, for rank 0, just the element.
  Value generate(ArrayRef<int64_t> shape, ElementBuilder buildElement);

  /// A loop along each axis, from `first` up to `sizes`. The body gets the indices and what is
  /// carried.
  Values buildLoops(ArrayRef<Value> first, ArrayRef<int64_t> sizes, ArrayRef<Value> initial,
                    function_ref<Values(ArrayRef<Value>, ArrayRef<Value>)> buildBody);

  /// From "true if not 0" to an i1.
  Value toCondition(Value value);
  void failIf(Value condition, StringRef failure, ArrayRef<Value> arguments);

  WholeNumbers wholeNumbers{*this};

private:
  void bind(ArrayRef<Value> originals, ArrayRef<Value> flat);

  Program &program;
  Function source;
  DenseMap<Value, Values> replacements;
  Value recursionDepth; // The extra argument of a recursive function.
};

/// In row-major order.
Value getPosition(Lowering &l, ArrayRef<Value> indices, ArrayRef<int64_t> shape);
/// Stops the program unless `number` is an index of an axis of this size. Gives it, from 0 up.
Value checkIndex(Lowering &l, Value number, int64_t size);
Value wrapIfNegative(Lowering &l, WholeNumber whole, int64_t wrap);

/// Gives nothing, and builds no loop, unless the `while` counts up in equal steps.
std::optional<Values> lowerCountedWhile(Lowering &l, Operation &op);

/// How many tensors a value of this type is taken apart into.
size_t countTensors(Type type);

} // namespace toy
