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

//===--- Printing ---===//

explore::Listing IncrementalPrinter::printAll(Module &module) {
  history = explore::History();
  printed.clear();
  openings.clear();
  queue.clear();
  waiting.clear();
  functions.clear();
  forgetDeadValues(module);
  printModule(module);
  calls.clear();
  history = explore::History(listing.lines);
  return std::exchange(listing.lines, {});
}

void IncrementalPrinter::printChanged(Module &module) {
  for (Operation *op : std::exchange(queue, {}))
    if (const auto *function = waiting.lookup(op);
        function && module.lookup(function->first()) == function->second)
      printAround(*op);
  waiting.clear();

  indentation = 2;
  while (!calls.empty())
    for (Operation *call : std::exchange(calls, {}))
      if (Function callee = module.getCallee(*call);
          callee && !functions.contains(callee.getName())) {
        Entry before = endOfFunctions;
        printFunction(callee);
        history.insertAfter(before, std::exchange(listing.lines, {}));
      }
  history.endStep();
}

/// Prints the whole run of changed operations that `op` is part of, or is nested in.
void IncrementalPrinter::printAround(Operation &op) {
  Operation *outermost = &op;
  for (Operation *outer = op.getParentOp(); outer; outer = outer->getParentOp())
    if (!printed.contains(outer))
      outermost = outer;
  Block &block = *outermost->getBlock();
  if (!openings.contains(&block))
    return;
  Block::iterator next = outermost->getIterator();
  while (next != block.begin() && !printed.contains(&*std::prev(next)))
    --next;
  Entry before =
      next == block.begin() ? openings.at(&block).first : printed.at(&*std::prev(next)).second;

  llvm::SaveAndRestore name(listing.function, op.getParentFunction().getName());
  currentCounters = &counters[listing.function];
  indentation = openings.at(&block).second;
  for (; next != block.end() && !printed.contains(&*next); ++next)
    printOperation(*next);
  history.insertAfter(before, std::exchange(listing.lines, {}));
}

void IncrementalPrinter::printFunction(Function function) {
  functions[function.getName()] = function;
  currentCounters = &counters[function.getName()];
  ListingPrinter::printFunction(function);
  endOfFunctions = getNextEntry() - 1;
}

void IncrementalPrinter::printOperation(Operation &op) {
  Entry first = getNextEntry();
  if (&op == &*op.getBlock()->begin() && !listing.lines.empty())
    openings[op.getBlock()] = {first - 1, indentation};
  ListingPrinter::printOperation(op);
  printed[&op] = {first, getNextEntry() - 1};
  waiting.erase(&op);
  if (op.hasTrait(CallLike))
    calls.push_back(&op);
}

//===--- Changes ---===//

void IncrementalPrinter::forgetLines(Operation &op) {
  waiting.erase(&op);
  if (auto found = printed.find(&op); found != printed.end()) {
    history.remove(found->second.first, found->second.second);
    printed.erase(found);
  }
}

void IncrementalPrinter::printLater(Operation &op) {
  forgetLines(op);
  Function function = op.getParentFunction();
  auto found = function ? functions.find(function.getName()) : functions.end();
  if (found == functions.end() || found->second != function)
    return;
  waiting[&op] = &*found;
  queue.push_back(&op);
}

void IncrementalPrinter::notifyInserted(Operation &op) {
  op.walk([&](Operation &inner) { forgetLines(inner); });
  printLater(op);
}

/// A value's type is printed where it is used, too.
void IncrementalPrinter::notifyModified(Operation &op) {
  printLater(op);
  for (Value value : getDefinedValues(op))
    for (OpOperand *use : value.getUses())
      printLater(*use->getOwner());
}

void IncrementalPrinter::notifyErasing(Operation &op) {
  op.walk([&](Operation &inner) {
    forgetLines(inner);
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
