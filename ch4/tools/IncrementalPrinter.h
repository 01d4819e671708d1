// Prints a module again and again as it changes, so that one printing can be compared with the
// next. A value keeps its number for life, and only what has changed is printed anew.
#pragma once

#include "ch2/ir/Observer.h"
#include "ch2/tools/ListingPrinter.h"
#include "ch4/tools/History.h"

namespace toy {

/// For printChanged, it has to be attached to the context.
// NOLINTNEXTLINE(misc-multiple-inheritance): an Observer has no state.
class IncrementalPrinter : public ListingPrinter, public Observer {
public:
  using ListingPrinter::ListingPrinter;

  /// Starts a new history.
  explore::Listing printAll(Module &module);
  /// Adds a step to the history. It trusts that it has heard of every operation that was erased.
  /// Any other change that it has missed, such as an erased function, waits for printAll.
  void printChanged(Module &module);

  const explore::History &getHistory() const { return history; }
  explore::LineId getFirstLine(Operation &op) const {
    return history.getLine(printed.at(&op).first);
  }

  void notifyInserted(Operation &op) override;
  void notifyModified(Operation &op) override;
  void notifyReplaced(Operation &op, ArrayRef<Value> replacements) override;
  void notifyErasing(Operation &op) override;

  void printFunction(Function function) override;

protected:
  void printOperation(Operation &op) override;
  unsigned getNumber(Value value, StringRef stem) override;

private:
  using Entry = explore::History::Entry;

  Entry getNextEntry() const { return history.getNextEntry() + listing.lines.size(); }
  void printAround(Operation &op);
  void forgetLines(Operation &op);
  void printLater(Operation &op);
  void forgetDeadValues(Module &module);

  explore::History history;
  /// The first and last lines of each operation that has not changed since it was printed.
  DenseMap<Operation *, std::pair<Entry, Entry>> printed;
  /// The line that opens a block, and how far its operations are indented.
  DenseMap<Block *, std::pair<Entry, unsigned>> openings;
  llvm::StringMap<Function> functions; // Those that have been printed.
  Entry endOfFunctions = 0;

  /// The operations to print, in the order that they changed. Those that have been erased or
  /// printed since then are no longer in the map, which says in what function each one is.
  std::vector<Operation *> queue;
  DenseMap<Operation *, const llvm::StringMapEntry<Function> *> waiting;
  std::vector<Operation *> calls; // Just printed. Their callees may be new.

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
