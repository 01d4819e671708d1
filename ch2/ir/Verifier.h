// The verifier checks that IR is well formed, so that passes and engines need not.
#pragma once

#include "ch2/ir/Function.h"
#include "common/Diagnostics.h"

namespace toy {

/// Reports the first fault of each function.
LogicalResult verify(Module &module, Diagnostics &diagnostics);

/// For the verify hook of an OpDefinition. The message goes on from "'toy.add' ".
void require(bool condition, const Twine &message);

template <typename Concrete> Concrete requireAttr(Operation &op, AttrName<Concrete> name) {
  Concrete attribute = op.getAttr(name);
  require(bool(attribute), "needs a valid '" + name + "' attribute");
  return attribute;
}

/// `from` flows into `to`, as a yield's operands do into its parent's results.
void requireFlow(ArrayRef<Value> from, ArrayRef<Value> to, const Twine &what);

struct ConditionOp {
  enum : uint8_t { Condition, Carried };
};

/// Hooks that the control flow of more than one dialect shares.
void verifyCall(Operation &op);
void verifyReturnedTypes(Operation &op);
void verifyForLoop(Operation &op, unsigned firstInit, const OpDefinition &yield);
void verifyWhileLoop(Operation &op, const OpDefinition &condition, const OpDefinition &yield);

} // namespace toy
