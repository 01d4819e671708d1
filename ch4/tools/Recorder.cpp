// Prints the module after each pass and each rewrite, and keeps only the differences.
#include "ch4/tools/Recorder.h"

namespace toy {

static std::vector<Location> getLocations(Function function) {
  std::vector<Location> locations = {function.getLoc()};
  function.walk([&](Operation &op) { locations.push_back(op.getLoc()); });
  return locations;
}

void TwinRecorder::notifyShared(Function dropped, Function kept) {
  DenseSet<std::pair<const char *, const char *>> seen;
  for (auto [from, to] : llvm::zip(getLocations(dropped), getLocations(kept)))
    if (from != to && seen.insert({from.getPointer(), to.getPointer()}).second)
      page.twins.push_back({kept.getName().str(), from, to});
}

Recorder::Recorder(Module &module, explore::Page &page) : TwinRecorder(page), module(module) {
  beforePass = printer.printAll(module);
  for (Function function : module.getFunctions()) {
    placesOfFunctions.insert(function.getLoc().getPointer());
    functionsSeen.insert(function.getName());
  }
}

/// A change to an operation has all that is nested in it printed again. In blocks that are nested
/// thousands deep, that adds up.
bool Recorder::hasPrintedTooMuch() const {
  constexpr uint64_t MaxBytesInPass = 200'000'000;
  return listing.tell() - bytesBeforePass > MaxBytesInPass;
}

void Recorder::notifyApplied(StringRef rule, Location loc, Function function) {
  if (function.getParent() != &module || hasPrintedTooMuch())
    return;
  printer.printChanged(module);
  rewrites.push_back({rule.str(), loc, {}});
}

LogicalResult Recorder::watchPass(const Pass &pass, Module &, Run run) {
  page.unfinishedPass = pass.name;
  bytesBeforePass = listing.tell();
  if (failed(run()))
    return failure();

  if (hasPrintedTooMuch())
    page.notes.push_back("The later rewrites of " + pass.name.str() +
                         " are too many to show one by one.");
  for (auto [rewrite, diff] : llvm::zip_equal(rewrites, printer.getHistory().getDiffs()))
    rewrite.diff = std::move(diff);
  explore::Listing afterRewrites = printer.getHistory().getListing();
  explore::Listing after = printer.printAll(module);
  // Such as the functions that a pass erases. A rewrite with no name stands for those.
  if (!rewrites.empty() && after != afterRewrites)
    rewrites.push_back({"", {}, explore::computeDiff(afterRewrites, after)});
  if (pass.name == "grad")
    addGradients();
  addClones();
  page.addPass({pass.name.str(), pass.description.str(), explore::computeDiff(beforePass, after),
                std::exchange(rewrites, {})});
  page.unfinishedPass.clear();
  beforePass = std::move(after);
  return success();
}

void Recorder::addGradients() {
  for (Function function : module.getFunctions())
    if (!functionsSeen.contains(function.getName()))
      walkGradient(function, [&](Operation &op, bool isBackward) {
        (isBackward ? page.backward : page.forward).push_back(printer.getFirstLine(op));
      });
}

/// A clone keeps the location of its original.
void Recorder::addClones() {
  for (Function function : module.getFunctions())
    if (function.getLoc().isValid() && placesOfFunctions.contains(function.getLoc().getPointer()) &&
        functionsSeen.insert(function.getName()).second)
      page.clones.push_back({function.getName().str(), function.getLoc(), page.passes.size()});
}

void Recorder::addMerge(Location from, Location to) {
  if (from != to && mergesSeen.insert({from.getPointer(), to.getPointer()}).second)
    page.merges.push_back({from, to, page.passes.size()});
}

void Recorder::notifyReplaced(Operation &op, ArrayRef<Value> replacements) {
  for (Value replacement : replacements)
    if (Operation *successor = replacement.getDefiningOp(); successor && !op.hasTrait(CallLike))
      addMerge(op.getLoc(), successor->getLoc());
}

/// What is left of a call that was inlined is the code of the callee.
void Recorder::notifyErasing(Operation &op) {
  if (Function callee = op.hasTrait(CallLike) ? module.getCallee(op) : Function())
    addMerge(op.getLoc(), callee.getLoc());
}

} // namespace toy
