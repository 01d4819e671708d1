// Finds the pass, and then the rewrite, that broke a program.
#include "ch4/tools/PassChecker.h"

#include "ch2/ir/Observer.h"
#include "ch4/tools/Attachment.h"
#include "ch4/tools/IncrementalPrinter.h"
#include "ch4/tools/Snapshots.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

namespace toy {
namespace {

struct Rewrite {
  std::string rule;
  Location loc;
};

/// Stops a pass, by throwing, at the first rewrite that `isLast` picks.
class Stopper : public Observer {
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

Ending runUntil(function_ref<void()> run, Context &context,
                function_ref<bool(StringRef, Location)> isLast) {
  Stopper stopper(isLast);
  Attachment attachment(context, stopper);
  try {
    return {.hasCrashed = !survives(run)};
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

/// The module may be invalid. An operand whose value has been erased gets a new number.
static std::string printSteadily(Module &module, IncrementalPrinter &printer,
                                 const explore::Page &page) {
  Block spare;
  Value erased = spare.addArgument(NoneType::get(module.getContext()));
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) {
      for (OpOperand &use : op.getOpOperands())
        if (!use.get())
          use.set(erased);
    });
  explore::Listing lines;
  if (!survives([&] { lines = printer.printAll(module); }))
    return "(the module cannot be printed)\n";
  std::string text;
  for (explore::LineId line : lines)
    text += page.lines[line].text.str() + "\n";
  return text;
}

LogicalResult PassChecker::watchPipeline(Module &, Run run) {
  if (failed(run()))
    return failure();
  printSummary(llvm::errs());
  return success();
}

LogicalResult PassChecker::watchPass(const Pass &pass, Module &module, Run run) {
  if (pass.place != Pass::SettlesMeaning && !judge.hasRunOriginal())
    judge.setOriginal(module);
  std::unique_ptr<Module> input = copyModule(module);
  RewriteBudget budget(module);
  Ending ending = runUntil([&] { std::ignore = run(); }, module.getContext(), budget);
  if (failed(diagnostics.getResult()))
    return failure();
  if (ending.stoppedAt)
    return diagnostics.error(ending.stoppedAt->loc, "rule '" + ending.stoppedAt->rule +
                                                        "' of pass '" + pass.name +
                                                        "' is applied without end");
  if (ending.hasCrashed)
    return blame(pass, *input, {"crashes"});
  if (std::optional<Verdict> verdict = judge.judge(module))
    return blame(pass, *input, *verdict);

  ++passCount;
  if (onlyVerified.empty())
    firstObstacle = judge.obstacle;
  if (!judge.obstacle.empty())
    onlyVerified.push_back(pass.name);
  return success();
}

/// If no single rewrite is guilty, the fault is in what the pass did besides.
LogicalResult PassChecker::blame(const Pass &pass, Module &input, const Verdict &verdict) {
  Silence silence(input.getContext());
  explore::Page page(diagnostics.getSources());
  explore::ListingStream listing(page);
  IncrementalPrinter printer(listing);
  std::string before = printSteadily(input, printer, page);
  std::optional<Verdict> own;
  Ending ending = runUntil([&] { pass.run(input); }, input.getContext(),
                           [&](StringRef, Location) {
                             own = judge.judge(input);
                             if (!own)
                               before = printSteadily(input, printer, page);
                             return own.has_value();
                           });

  Rewrite rewrite = ending.stoppedAt.value_or(Rewrite());
  std::string culprit =
      (own ? "rule '" + rewrite.rule + "' of pass '" : "pass '") + pass.name.str();
  Diagnostic &error = diagnostics.error(rewrite.loc, culprit + "' " + own.value_or(verdict).charge);
  error.notes = own.value_or(verdict).notes;
  if (ending.hasCrashed)
    return failure();
  std::string diff;
  llvm::raw_string_ostream os(diff);
  printDiff(before, printSteadily(input, printer, page), os);
  error.note({}, "it made this change:\n" + StringRef(diff).rtrim());
  return failure();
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
