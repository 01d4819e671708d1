// Lines that a person types: with prompts, editing, a saved history and Tab completion.
#pragma once

#include "ch6/repl/InputReader.h"
#include "ch6/repl/Interrupts.h"
#include "ch6/repl/TerminalModes.h"
#include "common/LLVM.h"

#include <deque>
#include <functional>

struct editline;
struct history;

namespace toy {

class Terminal final : public LineSource {
public:
  /// Gives every word that Tab could complete. Those of commands start with `:`.
  using WordLister = std::function<std::vector<std::string>()>;
  Terminal(WordLister listWords, bool hasColor);
  ~Terminal() override;

  Status readLine(std::string &line, bool continues) override;
  void remember(StringRef input) override;

private:
  static Terminal &getOwner(editline *editor);
  int readCharacter(wchar_t &character);
  unsigned char paste();
  unsigned char complete();

  WordLister listWords;
  bool hasColor;
  std::string prompt;
  std::string historyPath; // Empty if there is no home directory.
  /// A paste or a recalled definition gives several lines at once.
  std::deque<std::string> unreadLines;
  TerminalModes modes;
  editline *editor;
  struct history *pastLines;
  /// Ctrl-C must not end the session between two lines, either.
  InterruptCatcher catcher;
};

// The inputs of earlier sessions, in ~/.toy_history. Several REPLs may be adding to it at once.

constexpr int HistoryLength = 1000;

/// Empty if there is no home directory.
std::string findHistoryPath();

/// Saved at once, so that nothing is lost however the process ends.
void addToHistoryFile(const std::string &path, StringRef input);

} // namespace toy
