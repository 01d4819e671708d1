// What every toyc-chN does: read the options and the file, run one -emit action, report errors.
// Each chapter derives from the one before, and adds its options and actions in its constructor.
#pragma once

#include "common/CommandLine.h"
#include "common/Diagnostics.h"
#include "common/Timing.h"

#include <functional>

namespace toy {

class Driver {
public:
  virtual ~Driver() = default;

  /// Returns the exit status.
  int main(int argc, char **argv);
  /// In place of `main`, for a library: takes the options, and runs nothing. Throws ProgramError.
  void configure(ArrayRef<std::string> options);

  /// An action compiles `source`, and runs it or writes a dump to the stream.
  using Action = std::function<LogicalResult(raw_ostream &)>;
  void addAction(StringRef name, StringRef help, Action added);

  /// Refuses the call if `option`, by writing to `path`, would overwrite the program.
  std::optional<int> protectInput(StringRef option, const std::string &path);

  CommandLine commandLine;
  unsigned chapter = 0;
  std::string defaultAction;
  /// The one that -emit names, once the options are read.
  Action action;
  /// If it is set, it runs in place of any action, and reads its own input.
  std::function<LogicalResult()> interactiveMode;

  std::string inputPath;
  std::string outputPath;
  std::string actionName; // Empty if there was no -emit.

  SourceManager sources;
  Diagnostics diagnostics{sources};
  PhaseTimes times;
  StringRef source;

protected:
  Driver();

  /// Runs once the options are read. Returns the exit status.
  virtual int run();
  /// Prints what options such as --time ask for, on standard error.
  virtual void printReports();

private:
  struct NamedAction {
    std::string name;
    std::string help;
    Action action;
  };

  CommandLine::Help getHelp(StringRef program) const;
  std::optional<int> chooseAction();
  LogicalResult runAction();

  std::vector<NamedAction> actions;
  bool showsTimes = false;
};

/// Throws ProgramError if a write to standard output has failed.
void checkStandardOutput();

/// Runs `work`, and flushes standard output. What goes wrong in either becomes a diagnostic.
LogicalResult catchErrors(Diagnostics &diagnostics, function_ref<LogicalResult()> work);

} // namespace toy
