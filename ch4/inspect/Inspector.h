// The options that look into the passes: --list-passes, --passes, --check-passes and --remarks.
// The compiler does not depend on them. Each chapter's inspect/ folder adds what they must know.
#pragma once

#include "ch4/inspect/Judge.h"
#include "ch4/inspect/PassCatalog.h"
#include "ch4/inspect/Remarks.h"
#include "ch4/specialize/ShapeModel.h"
#include "common/CommandLine.h"

namespace toy {

class Inspector {
public:
  Inspector(PassManager &passManager, const Handlers &handlers, Diagnostics &diagnostics)
      : passManager(passManager), handlers(handlers), diagnostics(diagnostics) {}

  void addOptions(CommandLine &commandLine);
  /// Gives an exit status if there is nothing more to do. With --passes, it sets the action.
  std::optional<int> start(ArrayRef<Pass> pipeline, std::string &actionName, bool isInteractive,
                           const CommandLine &commandLine);

  /// Runs passes through the pass manager, with the checks and remarks that were asked for.
  LogicalResult run(ArrayRef<Pass> passes, Module &module);

  bool hasSelection() const { return !selection.empty(); }
  /// Runs the passes that --passes names, and prints the IR.
  LogicalResult runSelection(ArrayRef<Pass> pipeline, Module &module, raw_ostream &os);

  const SourceManager &getSources() const { return diagnostics.getSources(); }

  PassCatalog catalog;
  std::vector<TrialSetup> trialSetups;
  /// One may give null, if it has nothing to say this time.
  std::vector<std::function<std::unique_ptr<Remarker>(Remarks &)>> remarkerFactories;

private:
  LogicalResult runChecked(ArrayRef<Pass> passes, Module &module);

  PassManager &passManager;
  const Handlers &handlers;
  Diagnostics &diagnostics;

  std::vector<std::string> selection;
  bool listsPasses = false;
  bool showsRemarks = false;
  bool checksPasses = false;
  int64_t secondsPerRun = 3;
};

void describeToyPasses(Inspector &inspector, const ShapeModels &models);
std::unique_ptr<Remarker> createCallRemarker(Remarks &remarks);

} // namespace toy
