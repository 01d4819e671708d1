// An observer watches the IR change, and hears why. It is how the tools see the compiler at work,
// and all that the compiler knows of them. This one does nothing.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

struct Pass;

class Observer {
public:
  virtual ~Observer() = default;

  // The small steps of a change. Between them the IR may be invalid.
  virtual void notifyInserted(Operation &) {}
  virtual void notifyModified(Operation &) {}
  virtual void notifyReplaced(Operation &, ArrayRef<Value> /*replacements*/) {}
  virtual void notifyErasing(Operation &) {}
  /// `dropped` is about to be erased, and `kept`, which has the same text, will serve for both.
  virtual void notifyShared(Function /*dropped*/, Function /*kept*/) {}

  /// One rewrite is done. The module is whole again: it can be printed, verified and run. A pass
  /// that converts the module as a whole has no such moments.
  virtual void notifyApplied(StringRef /*rule*/, Location, Function) {}

  /// A rule will, or will not, be used on an operation. `related` is another one that the choice
  /// is about, or null. The IR may be invalid.
  virtual void notifyChosen(StringRef /*rule*/, Operation &, const Twine & /*reason*/,
                            Operation * /*related*/) {}
  virtual void notifyDeclined(StringRef /*rule*/, Operation &, const Twine & /*reason*/,
                              Operation * /*related*/) {}

  /// These two stand around chapter 4's passes, and must call `run`.
  using Run = function_ref<LogicalResult()>;
  virtual LogicalResult watchPipeline(Module &, Run run) { return run(); }
  virtual LogicalResult watchPass(const Pass &, Module &, Run run) { return run(); }
};

} // namespace toy
