// A rewriter is a builder that can also change and remove what is there, and tells the observer.
#pragma once

#include "ch2/ir/Builder.h"

namespace toy {

class Rewriter : public Builder {
public:
  using Builder::Builder;

  /// `call` is the kind of operation: each level of the IR has its own.
  Operation &createCall(const OpDefinition &call, Function callee, ArrayRef<Value> arguments);

  /// Makes every use of the results of `op` use `replacements`, and erases it.
  void replaceOp(Operation &op, ArrayRef<Value> replacements);
  void eraseOp(Operation &op);
  void replaceAllUsesWith(Value from, Value to);
  void setOperand(OpOperand &use, Value value);
  void setType(Value value, Type type);
  void setAttr(Operation &op, StringRef name, Attribute value);

  /// An operation's operands and results are fixed in number. So, to change those, this makes a new
  /// one just before `op`, and moves the regions over. The caller then replaces `op`.
  Operation &rebuild(Operation &op, ArrayRef<Value> operands, ArrayRef<Type> resultTypes,
                     const OpDefinition *definition = nullptr);

  /// Moves a block, less its terminator, to the insertion point, with `arguments` for its
  /// arguments. Returns what the terminator would have passed on.
  Values inlineBlock(Block &block, ArrayRef<Value> arguments = {});

  /// Ends one rewrite of the function that holds the insertion point. The IR must be valid again.
  void notifyApplied(StringRef rule, Location loc);
  /// These two say why a rule is, or is not, used on `op`. They can be called at any moment.
  void notifyChosen(StringRef rule, Operation &op, const Twine &reason = "",
                    Operation *related = nullptr);
  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason,
                      Operation *related = nullptr);

private:
  void notifyModified(Operation *op);
};

} // namespace toy
