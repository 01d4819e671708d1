// Finds the pass, and then the rewrite, that broke a program.
#include "ch4/inspect/PassChecker.h"

#include "ch2/ir/Listener.h"
#include "ch4/inspect/LineDiff.h"
#include "ch4/inspect/Snapshots.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

namespace toy {
namespace {

struct Rewrite {
  std::string rule;
  Location loc;
};

/// Stops a pass, by throwing, at the first rewrite that `isLast` picks.
class Stopper : public Listener {
public:
  explicit Stopper(function_ref<bool(StringRef, Location)> isLast) : isLast(isLast) {}

  void notifyApplied(StringRef rule, Location loc, Function) override {
    if (isLast(rule, loc))
      throw Rewrite{rule.str(), loc};
  }

private:
  function_ref<bool(StringRef, Location)> isLast;
};

struct Ending {
  std::optional<Rewrite> stoppedAt;
  bool hasCrashed = false;
};

Ending runUntil(const Pass &pass, Module &module, function_ref<bool(StringRef, Location)> isLast) {
  Stopper stopper(isLast);
  module.getContext().addListener(&stopper);
  llvm::scope_exit remove([&] { module.getContext().removeListener(&stopper); });
  try {
    return {.hasCrashed = !survives([&] { pass.run(module); })};
  } catch (const Rewrite &rewrite) {
    return {rewrite};
  }
}

/// Tells when one rule has been used at one place more often than a pass that ends would.
class RewriteBudget {
public:
  explicit RewriteBudget(Module &module) {
    for (Function function : module.getFunctions())
      function.walk([&](Operation &) { limit += 10; });
  }

  bool operator()(StringRef rule, Location loc) { return ++counts[rule][loc.getPointer()] > limit; }

private:
  size_t limit = 1000;
  llvm::StringMap<DenseMap<const char *, size_t>> counts;
};

} // namespace

void PassChecker::run(const Pass &pass, Module &module, bool settlesMeaning) {
  if (!settlesMeaning && !judge.hasOriginal())
    judge.setOriginal(module);
  std::unique_ptr<Module> input = copyModule(module);
  Fingerprint fingerprint = takeFingerprint(module);
  RewriteBudget budget(module);
  Ending ending = runUntil(pass, module, budget);
  if (failed(diagnostics.getResult()))
    return;
  if (ending.stoppedAt) {
    diagnostics.error(ending.stoppedAt->loc, "rule '" + ending.stoppedAt->rule + "' of pass '" +
                                                 pass.name + "' is applied without end");
    return;
  }
  if (ending.hasCrashed)
    return blame(pass, *input, {"crashes"});

  bool isUnchanged = takeFingerprint(module) == fingerprint;
  if (std::optional<Verdict> verdict = judge.judge(module, isUnchanged))
    return blame(pass, *input, *verdict);
  ++passCount;
  if (judge.obstacle.empty())
    return;
  if (onlyVerified.empty())
    firstObstacle = judge.obstacle;
  onlyVerified.push_back(pass.name);
}

/// If no single rewrite is guilty, the fault is in what the pass did besides.
void PassChecker::blame(const Pass &pass, Module &input, const Verdict &verdict) {
  Silence silence(input.getContext());
  SteadyPrinter printer;
  std::string before = printer.print(input);
  std::optional<Verdict> own;
  Ending ending = runUntil(pass, input, [&](StringRef, Location) {
    own = judge.judge(input);
    if (!own)
      before = printer.print(input);
    return own.has_value();
  });

  Rewrite rewrite = ending.stoppedAt.value_or(Rewrite());
  std::string culprit =
      (own ? "rule '" + rewrite.rule + "' of pass '" : "pass '") + pass.name.str();
  Diagnostic &error = diagnostics.error(rewrite.loc, culprit + "' " + own.value_or(verdict).charge);
  error.notes = own.value_or(verdict).notes;
  if (ending.hasCrashed)
    return;
  std::string diff;
  llvm::raw_string_ostream os(diff);
  printDiff(before, printer.print(input), os);
  error.note({}, "it made this change:\n" + StringRef(diff).rtrim());
}

void PassChecker::printSummary(raw_ostream &os) const {
  auto note = [&](Location loc, const Twine &text) {
    os << formatMessage(diagnostics.getSources().getPosition(loc), "note", text.str());
  };
  note({}, "checked " + Twine(passCount) + (passCount == 1 ? " pass" : " passes") +
               ", and found no fault");
  if (!onlyVerified.empty())
    note({}, "the IR was verified but not run after " + llvm::join(onlyVerified, ", ") + ": " +
                 firstObstacle);
  if (judge.fewestEffects)
    note({}, "some runs were cut short, the shortest after " +
                 countOf(*judge.fewestEffects, "output") +
                 "; raise --check-seconds to compare more");
  if (judge.unsettledFrom)
    note(*judge.unsettledFrom,
         "rounding can change the program's course, so its output was not compared from here on");
}

} // namespace toy
