// A rewriter is a builder that can also change and remove what is there, and tells the listener.
#pragma once

#include "ch2/ir/Builder.h"

namespace toy {

class Rewriter : public Builder {
public:
  using Builder::Builder;

  /// Makes every use of the results of `op` use `replacements`, and erases it.
  void replaceOp(Operation &op, ArrayRef<Value> replacements);
  void eraseOp(Operation &op);
  void replaceAllUsesWith(Value from, Value to);
  void setOperand(OpOperand &use, Value value);
  void setType(Value value, Type type);

  /// An operation's operands and results are fixed in number. So, to change those, this makes a new
  /// one just before `op`, and moves the regions over. The caller then replaces `op`.
  Operation &rebuild(Operation &op, ArrayRef<Value> operands, ArrayRef<Type> resultTypes,
                     const OpDefinition *definition = nullptr);

  /// Moves a block, less its terminator, to the insertion point, with `arguments` for its
  /// arguments. Returns what the terminator would have passed on.
  Values inlineBlock(Block &block, ArrayRef<Value> arguments = {});

  void notifyApplied(StringRef rule, Location loc);
  /// Says why a rule does not apply at `loc`.
  LogicalResult notifyDeclined(StringRef rule, Location loc, StringRef reason);

private:
  void notifyModified(Operation *op);
};

} // namespace toy
