// What the parts of `remove-early-returns` share.
#pragma once

#include "ch4/rewrite/Rewriter.h"

namespace toy {

/// `block` ends in a return. Makes that the only one in it.
void funnelReturns(Block &block, ArrayRef<Type> resultTypes, Context &context);
/// Leaves no break or continue, and no return inside a loop.
void removeJumpsFromLoops(Function function);

void replaceTerminator(Rewriter &rewriter, Operation &old, const OpDefinition &definition,
                       ArrayRef<Value> operands);

namespace ops {
/// A tensor whose elements have not been set.
extern const OpDefinition Undefined;
} // namespace ops

/// A value of the right type, which nothing will read.
Value createPlaceholder(Builder &builder, Type type);
Values createPlaceholders(Builder &builder, ArrayRef<Type> types);

bool isNumber(Type type);
/// Whether `op` may make a new version of its operand. If the old one is kept too, that is a copy.
bool mayUpdate(Operation &op, Value operand);

/// Where, among the results of an `if` or a loop, each of these values travels. After a return
/// nothing reads its own results, which are the first `count`, so a tensor can take the place of
/// one that `suits` it. Any other value is added to `types`.
SmallVector<size_t> choosePlaces(ArrayRef<Value> values, size_t count, SmallVector<Type> &types,
                                 function_ref<bool(Value, size_t place)> suits);
/// Puts those values into their places, and a placeholder wherever `operands` is still null.
void fillPlaces(Builder &builder, Values &operands, ArrayRef<Type> types, ArrayRef<size_t> places,
                ArrayRef<Value> values);

/// The returns in an `if` or a loop, the `holder`, which are to become a single one behind it.
class EarlyReturns {
public:
  EarlyReturns(Operation &holder, ArrayRef<Operation *> returns, Rewriter &rewriter);

  /// Those results of a return that have to be handed out of the holder.
  Values getHandedOut(Operation &exit) const;
  /// Builds `if condition { return ...; }`, and gives the return.
  Operation &rebuild(Builder &builder, Value condition, ArrayRef<Value> handedOut) const;

private:
  /// For each result, null unless all the returns give one tensor that the holder leaves alone.
  Values fromOutside;
  SmallVector<Operation *> destructions;
};

/// Where both sides of an `if` end by destroying a variable, one call after it does for both.
void mergeDestructions(Operation &branch, Rewriter &rewriter);
/// The same for any exits of an `if` or a loop, and the variables that it does not change. Gives
/// the calls, which now follow `holder`: if it has other exits, the caller must guard them.
SmallVector<Operation *> sinkDestructions(Operation &holder, ArrayRef<Operation *> exits,
                                          Rewriter &rewriter);

} // namespace toy
