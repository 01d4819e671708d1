// The options of a toyc-chN. This keeps CLI11, which is slow to compile, inside one file.
#pragma once

#include "common/LLVM.h"

#include <functional>
#include <memory>
#include <optional>

namespace toy {

constexpr int ExitSuccess = 0;
constexpr int ExitProgramError = 1;
constexpr int ExitWrongCall = 2;

/// Names are written as CLI11 wants them: "-o", "--opt". Users may give one dash or two.
class CommandLine {
public:
  CommandLine();
  ~CommandLine();

  void addPositional(StringRef name, std::string &value, StringRef help);
  void addFlag(StringRef name, bool &value, StringRef help);
  void addText(StringRef name, StringRef placeholder, std::string &value, StringRef help);
  void addList(StringRef name, StringRef placeholder, std::vector<std::string> &values,
               StringRef help);
  void addChoice(StringRef name, std::string &value, ArrayRef<std::string> choices, StringRef help);
  void addNumber(StringRef name, int64_t &value, int64_t min, int64_t max, StringRef help);

  /// Runs once the values are in, after the checks that were added before it. An exit status
  /// means that there is nothing more to do.
  using Check = std::function<std::optional<int>()>;
  void addCheck(Check check) { checks.push_back(std::move(check)); }

  struct Help {
    std::string program;
    std::string summary;
    std::string footer;
    std::string version;
  };

  /// Fills in the values. Returns an exit status if there is nothing more to do.
  std::optional<int> parse(ArrayRef<std::string> arguments, const Help &help);

  /// Says what is wrong with the call, and returns ExitWrongCall.
  int refuse(const Twine &message) const;
  /// If it is set, `refuse` throws a ProgramError: there is no terminal to say it on.
  bool throwsRefusals = false;

private:
  struct App;
  std::unique_ptr<App> app;
  std::vector<Check> checks;
};

} // namespace toy
