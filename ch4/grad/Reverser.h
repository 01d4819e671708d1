// Builds the backward pass of one flat function.
#pragma once

#include "ch4/grad/Activity.h"
#include "ch4/grad/Differentiation.h"
#include "ch4/grad/Primals.h"

namespace toy {

class Reverser {
public:
  /// The adjoints of `outputs` will be given, and those of `inputs` are wanted.
  Reverser(Differentiation &whole, Function forward, ArrayRef<Value> inputs,
           ArrayRef<Value> outputs);

  /// Goes through a forward block from its end. `given` are the adjoints of what it yields or
  /// returns, and null stands for 0. Gives the adjoints of `wanted`.
  Values reverseBlock(Block &block, ArrayRef<Value> given, ArrayRef<Value> wanted);

  /// A value with no entry has the adjoint 0. So a first share needs no addition.
  DenseMap<Value, Value> adjoints;
  void accumulate(Value primal, Value share);
  /// `adjoint[subscripts] += share`, in place.
  void accumulate(Value primal, const SubscriptList &subscripts, Value share);
  /// Removes an adjoint from the table. If it is 0, this builds the zeros.
  Value take(Value primal);
  Values take(ArrayRef<Value> values);

  /// Erases what has turned out to be needless, back to just after `last`.
  void eraseUnused(Block &block, Operation *last = nullptr);

  Differentiation &whole;
  Activity activity;
  AdjointBuilder builder;
  Primals primals;

private:
  void reverse(Operation &op);
  // Adjoints of the type of `primal`.
  Value buildZero(Value primal);
  Value buildSum(Value primal, Value sum, Value share);
};

/// What a rule is given: an operation, the adjoint of its result, and which operand to give a
/// share.
struct Step {
  Value operand(unsigned i = 0) const { return reverser.primals.recall(op.getOperand(i)); }
  Value own() const { return operand(index); }
  Value other() const { return operand(1 - index); }
  Value result() const { return reverser.primals.recall(op.getResult()); }
  Values sizes() const { return reverser.primals.recallSizes(op.getOperand(index)); }

  Value make(const OpDefinition &definition,
             std::initializer_list<AdjointBuilder::Term> terms) const {
    return builder.make(definition, terms);
  }
  Value chain(Value slope) const { return builder.chain(adjoint, slope); }

  Reverser &reverser;
  AdjointBuilder &builder;
  Operation &op;
  Value adjoint;
  unsigned index;
};

// These, in Rewind.cpp, build the opposite of the forward `op`, and give its results. Their callers
// see only adjoints: any tensors that are being rewound go in front of those, and are taken off
// again.

/// `reverseTurn` gets the number of turns already taken, and what the loop carries.
Values buildBackwardLoop(Reverser &r, Operation &op, Value turns, ArrayRef<Value> initial,
                         function_ref<Values(Value, ArrayRef<Value>)> reverseTurn);
/// `reverseSide` gets each side of `op` in turn, and gives values of these types.
Values buildBackwardIf(Reverser &r, Operation &op, Value condition, ArrayRef<Type> types,
                       function_ref<Values(Block &)> reverseSide);

} // namespace toy
