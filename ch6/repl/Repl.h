// The REPL. One input takes this way:
//
//   InputReader -> Parser -> StatementFunction -> compile -> Entry -> Display
//                                 ^                             |
//                                 +--------- Session <----------+
#pragma once

#include "ch6/repl/Evaluator.h"

#include <map>

namespace toy {

class Repl {
public:
  /// The compiler is the driver's own, so the REPL takes whatever a later chapter adds to the
  /// language, the passes or the run-time library.
  explicit Repl(Chapter6 &compiler);

  /// Loads the file, if one is named, and then reads inputs until there are no more. Fails if a
  /// piped input did: a person has seen each error, and gone on.
  LogicalResult run(StringRef firstFile);

private:
  // Repl.cpp
  void attempt(function_ref<LogicalResult()> work);
  void printErrors();
  std::optional<Parser::Input> parse(StringRef text);
  LogicalResult evaluate(StringRef text);
  bool needsConstants(const Parser::Input &input) const;
  LogicalResult evaluateFile(StringRef text);
  std::vector<std::string> listWords() const;

  // Commands.cpp
  struct Command {
    std::string name;
    StringRef argument; // What the help calls it. Empty if there is none.
    std::string help;
    std::function<LogicalResult(StringRef)> run;
  };
  void addCommands();
  LogicalResult runCommand(StringRef text);
  LogicalResult printHelp() const;
  std::map<StringRef, StringRef> getHelpTexts() const;
  LogicalResult explain(StringRef name) const;
  LogicalResult listVariables() const;
  LogicalResult load(StringRef path);
  LogicalResult time(StringRef text);
  LogicalResult showAST(StringRef text);
  LogicalResult show(const Chapter6::ShowCommand &command, StringRef text);

  Chapter6 &compiler;
  Diagnostics &diagnostics;
  bool isAtTerminal;
  Evaluator evaluator;
  std::vector<Command> commands;
  bool isDone = false;
  bool hasFailed = false;
};

} // namespace toy
