// Ctrl-C, on the REPL's side. ch6/codegen/InterruptChecks.cpp has the side of the compiled code.
#pragma once

#include <csignal>

namespace toy {

/// While it lives, Ctrl-C sets a flag, and does not end the process.
class InterruptCatcher {
public:
  InterruptCatcher();
  InterruptCatcher(const InterruptCatcher &) = delete;
  InterruptCatcher &operator=(const InterruptCatcher &) = delete;
  ~InterruptCatcher();

private:
  struct sigaction previous{};
};

/// Since the latest InterruptCatcher was made.
bool isInterrupted();

} // namespace toy
