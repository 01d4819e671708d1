// The tape is a stack of tensors, on which the forward pass leaves what the backward pass needs. It
// is a value like any other: a push takes one tape, and gives a longer one.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/rewrite/Rewriter.h"

namespace toy {

/// `!toy.tape`
struct TapeTypeStorage final : TypeStorage, Singleton {
  static constexpr StringLiteral Name = "TapeType";
  void print(raw_ostream &os) const override { os << "!toy.tape"; }
};
using TapeType = SimpleHandle<Type, TapeTypeStorage>;

/// Teaches the reader the type.
void addTapeType(struct Dialect &dialect);

namespace ops {
/// A push is `(tensor, tape) -> tape`, and a pop `(tape) -> (tensor, tape)`. The sizes of a
/// tensor's `?` axes go on the tape too.
extern const OpDefinition EmptyTape, Push, Pop;
} // namespace ops

struct PushOp {
  enum : uint8_t { Tensor, Tape };
};

/// Only IR that was written by hand can bring this about.
constexpr StringLiteral ShortTapeMessage = "the tape does not hold a tensor of this shape";

Value createEmptyTape(Builder &builder);

/// The pushes, pops and calls that have been built without their tape.
using TapeUsers = DenseSet<Operation *>;
/// Gives each of them the tape as its last operand and its last result, and has the loops and
/// branches around them pass it on. Returns the tape as it is at the end of the block.
Value threadTape(Block &block, Value tape, TapeUsers &users, Rewriter &rewriter);

} // namespace toy
