// Times the phases of a compilation for --time.
#pragma once

#include "common/LLVM.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringMap.h"

#include <chrono>

namespace toy {

class PhaseTimes {
public:
  /// Runs `phase`, and adds the time that it takes to the row called `name`.
  template <typename Phase> auto measure(StringRef name, Phase phase) {
    llvm::scope_exit record(
        [&, start = Clock::now()] { rows[name.str()] += Clock::now() - start; });
    return phase();
  }

  using Milliseconds = std::chrono::duration<double, std::milli>;
  Milliseconds get(StringRef name) const { return rows.lookup(name.str()); }
  Milliseconds getTotal() const;

  void print(raw_ostream &os) const;

private:
  using Clock = std::chrono::steady_clock;

  llvm::MapVector<std::string, Milliseconds, llvm::StringMap<unsigned>> rows;
};

} // namespace toy
