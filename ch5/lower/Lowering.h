// Lowers one function from the Toy dialect, by building its replacement. A struct becomes the list
// of its tensors, a scalar becomes a number, and every other tensor comes from a nest.
#pragma once

#include "ch2/dialect/TypeQuery.h"
#include "ch2/ir/CallGraph.h"
#include "ch4/cloning/FlatValues.h"
#include "ch4/passes/PassManager.h"
#include "ch5/dialect/LoopBuilder.h"
#include "ch5/lower/WholeNumbers.h"

#include <functional>

namespace toy {

class Lowering;
using Indices = ArrayRef<Value>;

/// Builds what one operation becomes, and returns what stands for its results.
using LoweringRule = std::function<Values(Lowering &, Operation &)>;
using LoweringRules = OpTable<LoweringRule>;

void addControlLowerings(LoweringRules &rules);
void addElementwiseLowerings(LoweringRules &rules);
void addTensorLowerings(LoweringRules &rules);
void addSubscriptLowerings(LoweringRules &rules);
void addReductionLowerings(LoweringRules &rules);
void addEffectLowerings(LoweringRules &rules);
void addTapeLowerings(LoweringRules &rules);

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
  Value get(Value original) const { return replacements.get(original); }
  Values getAll(ArrayRef<Value> originals) const { return replacements.getAll(originals); }
  /// For a scalar that is a constant or has been checked.
  WholeNumber getWhole(Value original) { return wholeNumbers.get(get(original)); }
  /// The sizes of an operand.
  Values getExtentsOf(Operation &op, unsigned operand = 0) {
    return getExtents(get(op.getOperand(operand)));
  }
  SmallVector<Type> lowerTypes(ArrayRef<Type> types);

  /// Returns what stands for the operands of the block's terminator.
  Values lowerBlock(Block &block, ArrayRef<Value> arguments);
  Values emitCall(Function callee, Values arguments);
  Module &getModule() const { return *program.lowered.at(source).getParent(); }

  /// An element of a lowered value. A scalar is its own element.
  Value read(Value value, ArrayRef<Value> indices);
  /// Like read, but for indices into a larger shape that `value` is broadcast to.
  Value readBroadcast(Value value, ArrayRef<Value> indices);
  /// A nest that makes a new tensor of this type, or, for rank 0, just the element. Only the
  /// extents of the `?` axes need be `given`. The elements are converted to the type.
  Value generate(Type type, ArrayRef<Value> given, ElementBuilder buildElement);
  /// A tensor with no elements set.
  Value createEmpty(Type type, ArrayRef<Value> extents);
  Value convertAll(Value value, Type type);

  /// A loop along each axis, from `first` up to `sizes`. The body gets the indices and what is
  /// carried.
  Values buildLoops(ArrayRef<Value> first, ArrayRef<Value> sizes, ArrayRef<Value> initial,
                    function_ref<Values(ArrayRef<Value>, ArrayRef<Value>)> buildBody);

  /// From "true if not 0" to an i1.
  Value toCondition(Value value);
  /// A null condition never holds.
  void failIf(Value condition, StringRef failure, ArrayRef<Value> arguments,
              std::optional<StringRef> text = {});

  // Sizes.cpp

  /// `message` has a `?` for each of `sizes`.
  void failWithSizesIf(Value condition, StringRef message, ArrayRef<Value> sizes);
  /// The sizes that an operand's shape shows as `?`.
  Values getDynamicOf(Operation &op, unsigned operand = 0);
  /// Null if they are sure to be equal.
  Value differ(Value a, Value b);
  /// For the sizes of a result, where they may multiply up to more than can be counted.
  void checkCount(Operation &op, ArrayRef<Value> extents);
  /// Stops the program unless a tensor with a `?` has just one element.
  void checkCondition(Value value);
  /// The operands from `first` on, as sizes.
  Values getDimensions(Operation &op, unsigned first = 0);
  /// Lines up lists of extents that have been checked. A static 1 gives way to any other.
  Values broadcastExtents(Operation &op, ArrayRef<unsigned> operands, size_t ignored = 0);

  FlatValues replacements;
  WholeNumbers wholeNumbers{*this};

private:
  void emitLateChecks(Operation &op);

  Program &program;
  Function source;
  Value recursionDepth; // The extra argument of a recursive function.
};

/// In row-major order.
Value getPosition(Lowering &l, ArrayRef<Value> indices, ArrayRef<Value> extents);
/// Stops the program unless `number` is an index of an axis of this size. Gives it, from 0 up.
Value checkIndex(Lowering &l, Value number, Value size);
/// Counts a negative number from the end of an axis.
WholeNumber wrapIfNegative(Lowering &l, WholeNumber whole, WholeNumber size);

/// The extent of a range that goes from one number to just before another.
Value countSteps(Lowering &l, WholeNumber from, WholeNumber to, int64_t step);

/// The type in which to make the result of `op`: f32 if nothing but `f32(...)` uses it.
Type getTypeToMake(Operation &op);

} // namespace toy
