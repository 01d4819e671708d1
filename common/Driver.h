// What every toyc-chN does: read the options and the file, run one -emit action, report errors.
// Each chapter derives from the one before, and adds its options and actions in its constructor.
#pragma once

#include "common/CommandLine.h"
#include "common/Diagnostics.h"
#include "common/Timing.h"

#include <functional>

namespace toy {

namespace explore {
struct Page;
}

class Driver {
public:
  Driver(const Driver &) = delete;
  Driver &operator=(const Driver &) = delete;
  virtual ~Driver() = default;

  /// Returns the exit status.
  int main(int argc, char **argv);

protected:
  Driver();

  /// An action compiles `source`, and runs it or writes a dump to the stream.
  using Action = std::function<LogicalResult(raw_ostream &)>;
  void addAction(StringRef name, StringRef help, Action action);

  /// Runs once the options are read. Returns the exit status.
  virtual int run();

  /// Adds this chapter's stages to the page of --explore, until one fails. See each Explore.cpp.
  virtual LogicalResult addStages(explore::Page &page) = 0;

  /// Prints what options such as --time ask for, on standard error.
  virtual void printReports();

  CommandLine commandLine;
  unsigned chapter = 0;
  std::string defaultAction;
  /// If it is set, it runs in place of any action, and reads its own input.
  std::function<LogicalResult()> interactiveMode;

  std::string inputPath;
  std::string outputPath;
  std::string pagePath;
  std::string actionName; // Empty if there was no -emit.

  SourceManager sources;
  Diagnostics diagnostics{sources};
  PhaseTimes times;
  StringRef source;

private:
  struct NamedAction {
    std::string name;
    std::string help;
    Action action;
  };

  CommandLine::Help getHelp(StringRef program) const;
  LogicalResult runAction(const Action &action);
  LogicalResult writePage();

  std::vector<NamedAction> actions;
  bool showsTimes = false;
};

/// Throws ProgramError if a write to standard output has failed.
void checkStandardOutput();

/// Runs `work`, and flushes standard output. What goes wrong in either becomes a diagnostic.
LogicalResult catchErrors(Diagnostics &diagnostics, function_ref<LogicalResult()> work);

} // namespace toy
