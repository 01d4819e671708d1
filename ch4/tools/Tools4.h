// Chapter 4's tools: --list-passes, --passes, --check-passes and --remarks, and the passes on the
// page of --explore.
#pragma once

#include "ch2/tools/Tools2.h"
#include "ch4/Chapter4.h"
#include "ch4/passes/PassManager.h"
#include "ch4/tools/Attachment.h"
#include "ch4/tools/Judge.h"
#include "ch4/tools/Remarks.h"

namespace toy {

// NOLINTNEXTLINE(misc-multiple-inheritance): an Observer has no state.
class Tools4 : public Tools2, private Observer {
public:
  explicit Tools4(Chapter4 &compiler);

protected:
  std::optional<int> start() override;
  LogicalResult addModuleStages(Module &module, explore::Page &page) override;

  /// Those of every target.
  virtual Pipeline getAllPasses() { return compiler.getPipeline(); }
  virtual void addRemarkers(Remarkers &remarkers, Remarks &remarks);

  bool looksIntoPasses() const { return checksPasses || showsRemarks || !selection.empty(); }

  std::vector<TrialSetup> trialSetups;
  std::vector<std::string> selection;

private:
  /// Brings in the checker and the remarkers, for one run of a pipeline.
  LogicalResult watchPipeline(Module &module, Run run) override;
  LogicalResult runChecked(Module &module, Run run);
  void listPasses();
  std::optional<int> startSelection();

  Chapter4 &compiler;
  bool listsPasses = false;
  bool showsRemarks = false;
  bool checksPasses = false;
  int64_t secondsPerRun = 3;
};

/// The passes of `pipeline` that `names` asks for. Each throws if its input is not ready for it.
Pipeline selectPasses(ArrayRef<std::string> names, ArrayRef<Pass> pipeline,
                      Diagnostics &diagnostics);

} // namespace toy
