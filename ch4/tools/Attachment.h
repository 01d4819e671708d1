// Lets several tools watch one context, though it has room for just one observer.
#pragma once

#include "ch2/ir/Observer.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

/// While it lives, `added` hears all that the context's observer does. It stands nearer to a pass.
class Attachment : private Observer {
public:
  Attachment(Context &context, Observer &added)
      : outer(context.observer ? *context.observer : nobody), inner(added),
        place(context.observer, this) {}

private:
  template <typename... Arguments>
  void tellBoth(void (Observer::*notify)(Arguments...),
                std::type_identity_t<Arguments>... arguments) {
    (outer.*notify)(arguments...);
    (inner.*notify)(arguments...);
  }

  void notifyInserted(Operation &op) override { tellBoth(&Observer::notifyInserted, op); }
  void notifyModified(Operation &op) override { tellBoth(&Observer::notifyModified, op); }
  void notifyErasing(Operation &op) override { tellBoth(&Observer::notifyErasing, op); }
  void notifyReplaced(Operation &op, ArrayRef<Value> replacements) override {
    tellBoth(&Observer::notifyReplaced, op, replacements);
  }
  void notifyShared(Function dropped, Function kept) override {
    tellBoth(&Observer::notifyShared, dropped, kept);
  }
  void notifyApplied(StringRef rule, Location loc, Function function) override {
    tellBoth(&Observer::notifyApplied, rule, loc, function);
  }
  void notifyChosen(StringRef rule, Operation &op, const Twine &reason,
                    Operation *related) override {
    tellBoth(&Observer::notifyChosen, rule, op, reason, related);
  }
  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason,
                      Operation *related) override {
    tellBoth(&Observer::notifyDeclined, rule, op, reason, related);
  }

  LogicalResult watchPipeline(Module &module, Run run) override {
    return outer.watchPipeline(module, [&] { return inner.watchPipeline(module, run); });
  }
  LogicalResult watchPass(const Pass &pass, Module &module, Run run) override {
    return outer.watchPass(pass, module, [&] { return inner.watchPass(pass, module, run); });
  }

  Observer nobody;
  Observer &outer;
  Observer &inner;
  llvm::SaveAndRestore<Observer *> place;
};

/// While it lives, nobody watches the context: work on a copy is none of the tools' business.
struct Silence : llvm::SaveAndRestore<Observer *> {
  explicit Silence(Context &context) : SaveAndRestore(context.observer, nullptr) {}
};

} // namespace toy
