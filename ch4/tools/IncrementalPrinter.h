// Prints a module again and again as it changes, so that one printing can be compared with the
// next. A value keeps its number for life, and only what has changed is printed anew.
#pragma once

#include "ch2/ir/Observer.h"
#include "ch2/tools/ListingPrinter.h"

namespace toy {

/// For printChanged, it has to be attached to the context.
// NOLINTNEXTLINE(misc-multiple-inheritance): an Observer has no state.
class IncrementalPrinter : public ListingPrinter, public Observer {
public:
  using ListingPrinter::ListingPrinter;

  /// Trusts that it has heard of every change since the last printing.
  explore::Listing printChanged(Module &module);
  explore::Listing printAll(Module &module);

  /// Roughly, how many operations it has had to look at.
  size_t work = 0;

  void notifyInserted(Operation &op) override;
  void notifyModified(Operation &op) override;
  void notifyReplaced(Operation &op, ArrayRef<Value> replacements) override;
  void notifyErasing(Operation &op) override;

  void printFunction(Function function) override;

protected:
  void printOperation(Operation &op) override;
  unsigned getNumber(Value value, StringRef stem) override;

private:
  void printOrRepeat(const void *item, function_ref<void()> print);
  void forgetLines(Operation &op);
  void forgetDeadValues(Module &module);

  /// Of an operation or a function, with all that is nested in it.
  struct Printed {
    SmallVector<explore::LineId, 2> lines;
    unsigned indentation = 0;
    const void *parent = nullptr;
  };
  DenseMap<const void *, Printed> printed;
  const void *parent = nullptr;

  /// The next number in a function, for each stem.
  using Counters = llvm::StringMap<unsigned>;
  llvm::StringMap<Counters> counters;
  Counters *currentCounters = nullptr;

  /// A pass may free a value unheard, and another may get its address. This tells the two apart.
  using Identity = std::tuple<const Counters *, const OpDefinition *, const char *, std::string>;
  static Identity identify(Value value, const Counters *function);
  DenseMap<Value, std::pair<Identity, unsigned>> numbers;
};

} // namespace toy
