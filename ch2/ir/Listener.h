// A listener watches the IR change, and hears why. Nothing that it does may change the IR.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

class Listener {
public:
  virtual ~Listener() = default;

  // The small steps of a change. Between them the IR may be invalid.
  virtual void notifyInserted(Operation &) {}
  virtual void notifyModified(Operation &) {}
  virtual void notifyReplaced(Operation &, ArrayRef<Value> /*replacements*/) {}
  virtual void notifyErasing(Operation &) {}
  /// `dropped` is about to be erased, and `kept`, which has the same text, will serve for both.
  virtual void notifyShared(Function /*dropped*/, Function /*kept*/) {}

  /// One rewrite of `function` is done. Its module is whole again: it can be printed, verified and
  /// run. A pass that converts the module as a whole has no such moments.
  virtual void notifyApplied(StringRef /*rule*/, Location, Function) {}

  /// A rule will, or will not, be used on an operation. `related` is another one that the choice
  /// is about, or null. The IR may be invalid.
  virtual void notifyChosen(StringRef /*rule*/, Operation &, const Twine & /*reason*/,
                            Operation * /*related*/) {}
  virtual void notifyDeclined(StringRef /*rule*/, Operation &, const Twine & /*reason*/,
                              Operation * /*related*/) {}
};

} // namespace toy
