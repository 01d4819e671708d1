// --check-passes. Each pass is judged when it is done. If it is guilty, it runs again on a copy of
// its input, and this time each rewrite is judged.
#pragma once

#include "ch4/inspect/Judge.h"
#include "ch4/passes/PassManager.h"

namespace toy {

class PassChecker {
public:
  PassChecker(Judge judge, Diagnostics &diagnostics)
      : judge(std::move(judge)), diagnostics(diagnostics) {}

  /// Runs `pass`, and reports an error if it is wrong. If it `settlesMeaning`, its input does not
  /// yet say what the program does, and later passes are compared with its output.
  void run(const Pass &pass, Module &module, bool settlesMeaning);

  /// Says what was checked, and what could not be.
  void printSummary(raw_ostream &os) const;

private:
  void blame(const Pass &pass, Module &input, const Verdict &verdict);

  Judge judge;
  Diagnostics &diagnostics;
  size_t passCount = 0;
  std::vector<StringRef> onlyVerified;
  std::string firstObstacle;
};

} // namespace toy
