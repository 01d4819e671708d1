// Says whether a module is valid, and still does what the program did before the passes.
#pragma once

#include "ch4/tools/Trial.h"

namespace toy {

/// What is wrong with a module, in words that go on from "pass 'x' ".
struct Verdict {
  std::string charge;
  std::vector<Diagnostic> notes;
};

/// Gives a trial the handlers of a later chapter's IR.
using TrialSetup = std::function<void(Trial &)>;

class Judge {
public:
  Judge(const Handlers &handlers, ArrayRef<TrialSetup> setups, const SourceManager &sources,
        int64_t secondsPerRun)
      : handlers(handlers), setups(setups), sources(sources), secondsPerRun(secondsPerRun) {}

  /// Until this is called, modules are only verified. It keeps a copy, and runs nothing yet.
  void setOriginal(Module &module);
  /// An original with a `toy.grad`, for one, cannot be run.
  bool hasRunOriginal() const { return expected != nullptr; }

  std::optional<Verdict> judge(Module &module);

  /// Why the latest module was only verified, or nothing.
  std::string obstacle;
  /// Set if rounding made a difference that could not be judged, from this effect on.
  std::optional<Location> unsettledFrom;
  /// Set if any run was cut short: the fewest effects that such a run had.
  std::optional<size_t> fewestEffects;

private:
  std::optional<Verdict> compare(Module &module);
  /// Gives nothing, and sets `obstacle`, if the module cannot be run.
  std::optional<Trace> run(Module &module, std::optional<unsigned> noisyRun = std::nullopt);

  const Handlers &handlers;
  ArrayRef<TrialSetup> setups;
  const SourceManager &sources;
  int64_t secondsPerRun;

  std::unique_ptr<Module> original;
  std::vector<std::string> cleared; // To run this IR again would show nothing new.
  std::unique_ptr<Trace> expected;
  std::vector<Trace> noisy; // Made when first needed. Most programs never need them.
};

} // namespace toy
