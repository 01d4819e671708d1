// Verifies a module, runs it, and words the first difference.
#include "ch4/tools/Judge.h"

#include "ch2/ir/Verifier.h"
#include "ch4/tools/Rounding.h"
#include "ch4/tools/Snapshots.h"

#include <cmath>

namespace toy {

void Judge::setOriginal(Module &module) { original = copyModule(module); }

std::optional<Trace> Judge::run(Module &module, std::optional<unsigned> noisyRun) {
  Trial trial(handlers, expected && !expected->isCutShort ? expected->turns : INFINITY,
              secondsPerRun);
  for (const TrialSetup &setup : setups)
    setup(trial);
  if (noisyRun)
    addNoise(trial, *noisyRun);
  obstacle = trial.findObstacle(module);
  if (!obstacle.empty())
    return std::nullopt;
  Trace trace = trial.run(module, sources);
  if (trace.isCutShort)
    fewestEffects = std::min(fewestEffects.value_or(SIZE_MAX), trace.effects.size());
  // Either of these says nothing about the pass at hand.
  if (const Effect *last = trace.effects.empty() ? nullptr : &trace.effects.back();
      last && (last->action == "stops: out of memory" || (last->isFault && !expected))) {
    obstacle = "on the interpreter, the program " + last->action;
    return std::nullopt;
  }
  return trace;
}

/// The effect at `where`, with the numbers around the one that differs.
static Diagnostic describe(StringRef when, const Trace &trace, Difference where) {
  if (where.effect >= trace.effects.size())
    return {{}, when.str() + ", the program ends there"};
  const Effect &effect = trace.effects[where.effect];
  constexpr size_t Shown = 6;
  size_t first = where.number / Shown * Shown;
  std::string text = when.str() + ", the program " + effect.action;
  StringRef separator = first > 0 ? ": ..., " : ": ";
  for (double number : ArrayRef(effect.numbers).drop_front(first).take_front(Shown))
    text += std::exchange(separator, ", ").str() + formatNumber(number);
  if (effect.numbers.size() > first + Shown)
    text += ", ...";
  if (first > 0)
    text += " (from element " + std::to_string(first) + ")";
  return {effect.loc, text};
}

std::optional<Verdict> Judge::compare(Module &module) {
  if (!expected)
    if (std::optional<Trace> trace = run(*original))
      expected = std::make_unique<Trace>(std::move(*trace));
  if (!expected)
    return std::nullopt;
  std::optional<Trace> actual = run(module);
  if (!actual || !findDifference(*expected, *actual))
    return std::nullopt;

  while (noisy.size() < NoisyRuns)
    noisy.push_back(run(*original, noisy.size()).value_or(Trace()));
  if (std::optional<Difference> where = findDifference(*expected, *actual, noisy))
    return Verdict{"changes what the program does",
                   {describe("before", *expected, *where), describe("after", *actual, *where)}};
  if (size_t settled = countSettledEffects(*expected, noisy);
      settled < fewestEffects.value_or(SIZE_MAX))
    unsettledFrom =
        settled < expected->effects.size() ? expected->effects[settled].loc : Location();
  return std::nullopt;
}

std::optional<Verdict> Judge::judge(Module &module) {
  Diagnostics errors(sources);
  if (!survives([&] { (void)verify(module, errors); }))
    errors.error({}, "internal error: the verifier crashes on it");
  if (failed(errors.getResult()))
    return Verdict{"leaves invalid IR", {errors.getErrors().front()}};
  std::vector<std::string> texts = getTexts(module);
  if (!original || (expected && texts == cleared))
    return std::nullopt;
  std::optional<Verdict> verdict = compare(module);
  if (!verdict)
    cleared = std::move(texts);
  return verdict;
}

} // namespace toy
