// Runs a list of passes over a module, with the timing, printing and checking in between.
#pragma once

#include "ch2/ir/Function.h"
#include "common/Diagnostics.h"
#include "common/Timing.h"

#include <functional>

namespace toy {

struct Pass {
  enum Role : uint8_t { Required, Optimization };

  StringRef name;
  Role role;
  /// It fails by reporting an error.
  std::function<void(Module &)> run;
};

struct PassOptions {
  bool optimizes = false;
  std::vector<std::string> disabled;
  std::vector<std::string> printAfter;
  bool printsAfterAll = false;
  const SourceManager *printedLocations = nullptr;
  bool verifiesEach = false;
};

/// Watches the passes run. A pass that is left out is not announced.
class PassInstrumentation {
public:
  virtual ~PassInstrumentation() = default;
  virtual void runBeforePass(const Pass &, Module &) {}
  /// Only after a pass that succeeded. It can stop the pipeline by reporting an error.
  virtual void runAfterPass(const Pass &, Module &) {}
};

class PassManager {
public:
  PassManager(Diagnostics &diagnostics, PhaseTimes &times)
      : diagnostics(diagnostics), times(times) {}

  LogicalResult run(ArrayRef<Pass> passes, Module &module);

  void addInstrumentation(PassInstrumentation *watcher) { instrumentations.push_back(watcher); }
  void removeInstrumentation(PassInstrumentation *watcher) {
    llvm::erase(instrumentations, watcher);
  }

  PassOptions options;

private:
  LogicalResult runWatched(const Pass &pass, Module &module);

  std::vector<PassInstrumentation *> instrumentations;
  Diagnostics &diagnostics;
  PhaseTimes &times;
};

/// Makes a pass over the module from one over a function.
std::function<void(Module &)> onEachFunction(std::function<void(Function)> run);

} // namespace toy
