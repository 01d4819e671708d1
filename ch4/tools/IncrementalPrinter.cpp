// Remembers the lines of each operation and the number of each value, and forgets them on a change.
#include "ch4/tools/IncrementalPrinter.h"

namespace toy {

/// The results of `op`, and the arguments of its regions.
static Values getDefinedValues(Operation &op) {
  Values values = op.getResults();
  for (Region &region : op.getRegions())
    if (!region.empty())
      values.append(region.getBlock().getArguments());
  return values;
}

explore::Listing IncrementalPrinter::printChanged(Module &module) {
  printModule(module);
  work += listing.lines.size() / 32;
  return std::exchange(listing.lines, {});
}

explore::Listing IncrementalPrinter::printAll(Module &module) {
  printed.clear();
  forgetDeadValues(module);
  return printChanged(module);
}

//===--- Lines ---===//

void IncrementalPrinter::printOrRepeat(const void *item, function_ref<void()> print) {
  ++work;
  if (auto found = printed.find(item);
      found != printed.end() && found->second.indentation == indentation) {
    found->second.parent = parent;
    return llvm::append_range(listing.lines, found->second.lines);
  }
  work += indentation / 4; // Deep in a nest of blocks, a line is nearly all indentation.
  size_t start = listing.lines.size();
  {
    llvm::SaveAndRestore inside(parent, item);
    print();
  }
  printed[item] = {{listing.lines.begin() + start, listing.lines.end()}, indentation, parent};
}

void IncrementalPrinter::printFunction(Function function) {
  printOrRepeat(&function.getRegion(), [&] {
    currentCounters = &counters[function.getName()];
    ListingPrinter::printFunction(function);
  });
}

void IncrementalPrinter::printOperation(Operation &op) {
  printOrRepeat(&op, [&] { ListingPrinter::printOperation(op); });
}

/// Its lines were part of the lines of all that was around it, and will be of all that is now.
void IncrementalPrinter::forgetLines(Operation &op) {
  for (auto found = printed.find(&op); found != printed.end();) {
    const void *formerParent = found->second.parent;
    printed.erase(found);
    found = printed.find(formerParent);
  }
  for (Operation *outer = op.getParentOp(); outer; outer = outer->getParentOp())
    printed.erase(outer);
  if (Function function = op.getParentFunction())
    printed.erase(&function.getRegion());
}

void IncrementalPrinter::notifyInserted(Operation &op) {
  forgetLines(op);
  op.walk([&](Operation &inner) { printed.erase(&inner); });
}

/// A value's type is printed where it is used, too.
void IncrementalPrinter::notifyModified(Operation &op) {
  forgetLines(op);
  for (Value value : getDefinedValues(op))
    for (OpOperand *use : value.getUses())
      forgetLines(*use->getOwner());
}

void IncrementalPrinter::notifyErasing(Operation &op) {
  forgetLines(op);
  op.walk([&](Operation &inner) {
    printed.erase(&inner);
    for (Value value : getDefinedValues(inner))
      numbers.erase(value);
  });
}

//===--- Numbers ---===//

IncrementalPrinter::Identity IncrementalPrinter::identify(Value value, const Counters *function) {
  Operation *op = value.getDefiningOp();
  return op ? Identity(function, &op->getDefinition(), op->getLoc().getPointer(), getStem(value))
            : Identity(function, nullptr, nullptr, getStem(value));
}

unsigned IncrementalPrinter::getNumber(Value value, StringRef stem) {
  auto &[identity, number] = numbers[value];
  if (Identity actual = identify(value, currentCounters); identity != actual) {
    identity = actual;
    number = (*currentCounters)[stem]++;
  }
  return number;
}

/// A new result takes the number of the one that it replaces, so that its uses read as before.
void IncrementalPrinter::notifyReplaced(Operation &op, ArrayRef<Value> replacements) {
  for (auto [result, replacement] : llvm::zip(op.getResults(), replacements)) {
    auto [identity, number] = numbers.lookup(result);
    const Counters *function = std::get<0>(identity);
    if (function && identity == identify(result, function) &&
        getStem(replacement) == getStem(result))
      numbers.try_emplace(replacement, identify(replacement, function), number);
  }
}

/// So that a function which was built afresh counts from 0 again.
void IncrementalPrinter::forgetDeadValues(Module &module) {
  decltype(numbers) old;
  old.swap(numbers);
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration())
      continue;
    Counters &next = counters[function.getName()];
    next.clear();
    auto keep = [&](Value value) {
      auto [identity, number] = old.lookup(value);
      if (identity != identify(value, &next))
        return;
      numbers[value] = {identity, number};
      unsigned &counter = next[getStem(value)];
      counter = std::max(counter, number + 1);
    };
    llvm::for_each(function.getBody().getArguments(), keep);
    function.walk([&](Operation &op) { llvm::for_each(getDefinedValues(op), keep); });
  }
}

} // namespace toy
