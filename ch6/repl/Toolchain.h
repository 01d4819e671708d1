// The compiler as the REPL sees it. It is the driver's own, so the REPL takes whatever a later
// chapter adds to the language, the passes or the run-time library.
#pragma once

#include "ch2/frontend/Frontend.h"
#include "ch6/Entry.h"

#include <functional>

namespace toy {

/// A command such as `:llvm EXPR`, which compiles a statement part of the way and prints it.
struct ShowCommand {
  using Action = std::function<LogicalResult(Module &, raw_ostream &)>;

  std::string name;
  std::string help;
  Action action;
};

struct Toolchain {
  unsigned chapter;
  SourceManager &sources;
  Diagnostics &diagnostics;
  PhaseTimes &times;
  const Language &language;
  std::function<std::optional<Entry>(Module &, StringRef function, ArrayRef<Type> argumentTypes)>
      compile;
  ArrayRef<ShowCommand> showCommands;
};

} // namespace toy
