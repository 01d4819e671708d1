// The line editor changes the terminal's modes. This puts them back whenever the shell gets the
// terminal: at Ctrl-Z, and at a signal that ends the process. libedit has handlers for that too,
// but they pass each signal on to the whole process group.
#pragma once

#include "common/runtime/Process.h"

#include <cstdint>
#include <termios.h>

namespace toy {

/// There is one at most. While it lives, the terminal marks the two ends of any pasted text.
class TerminalModes {
public:
  TerminalModes();
  ~TerminalModes();

  enum class Event : uint8_t { Key, Resumed, Resized, OtherSignal };
  /// After Ctrl-Z, it restores the modes that the editor had set.
  static Event waitForKey();
  /// Drops the events that came while nobody was waiting.
  static void forgetEvents();

private:
  runtime::OnSignal restoration;
};

} // namespace toy
