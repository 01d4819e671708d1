// --check-passes. Each pass is judged when it is done. If it is guilty, it runs again on a copy of
// its input, and this time each rewrite is judged.
#pragma once

#include "ch2/ir/Observer.h"
#include "ch4/passes/PassManager.h"
#include "ch4/tools/Judge.h"

namespace toy {

class PassChecker : public Observer {
public:
  PassChecker(Judge judge, Diagnostics &diagnostics)
      : judge(std::move(judge)), diagnostics(diagnostics) {}

  LogicalResult watchPipeline(Module &module, Run run) override;
  /// Reports an error if the pass is wrong.
  LogicalResult watchPass(const Pass &pass, Module &module, Run run) override;

private:
  LogicalResult blame(const Pass &pass, Module &input, const Verdict &verdict);
  /// Says what was checked, and what could not be.
  void printSummary(raw_ostream &os) const;

  Judge judge;
  Diagnostics &diagnostics;
  size_t passCount = 0;
  std::vector<StringRef> onlyVerified;
  std::string firstObstacle;
};

} // namespace toy
