// Runs a list of passes over a module, with the timing, printing and checking in between.
#pragma once

#include "ch2/ir/Function.h"
#include "common/Diagnostics.h"
#include "common/Timing.h"

#include <functional>

namespace toy {

struct Pass {
  enum Role : uint8_t { Required, Optimization };
  /// Where in a pipeline it can stand.
  enum Place : uint8_t {
    /// After every required pass before it that has anything to do.
    InOrder,
    /// The same, and it leaves IR of a new kind, which neither it nor an earlier pass can take.
    Converts,
    /// It can do without shapes, and so without `specialize`.
    OnGenericIR,
    Anywhere,
    /// In order too, but only its output says what the program does.
    SettlesMeaning,
  };

  StringRef name;
  Role role;
  StringRef description;
  /// It fails by reporting an error.
  std::function<void(Module &)> run;
  Place place = InOrder;
};

using Pipeline = std::vector<Pass>;

/// Makes a pass over the module from one over a function.
std::function<void(Module &)> onEachFunction(std::function<void(Function)> run);

struct PassOptions {
  bool optimizes = false;
  std::vector<std::string> disabled;
  /// Each is a pass, or `pass:function`.
  std::vector<std::string> printAfter;
  bool printsAfterAll = false;
  const SourceManager *printedLocations = nullptr;
  bool verifiesEach = false;
};

class PassManager {
public:
  PassManager(Diagnostics &diagnostics, PhaseTimes &times)
      : diagnostics(diagnostics), times(times) {}

  LogicalResult run(ArrayRef<Pass> passes, Module &module);

  PassOptions options;

private:
  LogicalResult runPass(const Pass &pass, Module &module);
  void printAfter(StringRef pass, Module &module) const;

  Diagnostics &diagnostics;
  PhaseTimes &times;
};

} // namespace toy
