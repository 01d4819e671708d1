// Ctrl-C, on the REPL's side. ch6/codegen/InterruptChecks.h has the side of the compiled code.
#pragma once

#include <csignal>

namespace toy {

/// While it lives, Ctrl-C sets a flag, and does not end the process.
class InterruptCatcher {
public:
  /// Ending a wait makes a system call of this thread fail, which is right only for the line
  /// editor.
  enum class Waits : bool { Resume, End };
  explicit InterruptCatcher(Waits waits);
  InterruptCatcher(const InterruptCatcher &) = delete;
  InterruptCatcher &operator=(const InterruptCatcher &) = delete;
  ~InterruptCatcher();

private:
  struct sigaction previous{};
};

/// Since the latest InterruptCatcher was made.
bool isInterrupted();

} // namespace toy
