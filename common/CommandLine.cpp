// CommandLine, on CLI11.
#include "common/CommandLine.h"

#include "common/Diagnostics.h"

#include <CLI/CLI.hpp>

namespace toy {

struct CommandLine::App : CLI::App {};

CommandLine::CommandLine() : app(std::make_unique<App>()) {
  app->allow_extras();
  app->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

CommandLine::~CommandLine() = default;

void CommandLine::addPositional(StringRef name, std::string &value, StringRef help) {
  app->add_option(name.str(), value, help.str())->type_name("");
}

void CommandLine::addFlag(StringRef name, bool &value, StringRef help) {
  app->add_flag(name.str(), value, help.str());
}

void CommandLine::addText(StringRef name, StringRef placeholder, std::string &value,
                          StringRef help) {
  app->add_option(name.str(), value, help.str())->type_name(placeholder.str());
}

void CommandLine::addList(StringRef name, StringRef placeholder, std::vector<std::string> &values,
                          StringRef help) {
  app->add_option(name.str(), values, help.str())
      ->type_name(placeholder.str())
      ->delimiter(',')
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void CommandLine::addChoice(StringRef name, std::string &value, ArrayRef<std::string> choices,
                            StringRef help) {
  app->add_option(name.str(), value, help.str())
      ->type_name("")
      ->check(CLI::IsMember(choices.vec()));
}

void CommandLine::addNumber(StringRef name, int64_t &value, int64_t min, int64_t max,
                            StringRef help) {
  app->add_option(name.str(), value, help.str())
      ->type_name("N")
      ->check(CLI::Range(min, max).description(""));
}

/// LLVM's tools take `-emit=ast` for `--emit=ast`, and `-x=mlir` for `-x mlir`. CLI11 would read
/// the first as `-e -m -i ...`, and keep the `=` of the second.
static std::vector<std::string> respell(ArrayRef<std::string> arguments) {
  std::vector<std::string> result;
  bool areOptionsOver = false;
  for (const std::string &argument : arguments) {
    areOptionsOver |= argument == "--";
    auto [name, value] = StringRef(argument).split('=');
    bool hasOneDash = !areOptionsOver && name.starts_with("-") && !name.starts_with("--");
    if (hasOneDash && name.size() > 2)
      result.push_back("-" + argument);
    else if (hasOneDash && name != argument)
      result.insert(result.end(), {name.str(), value.str()});
    else
      result.push_back(argument);
  }
  return result;
}

std::optional<int> CommandLine::parse(ArrayRef<std::string> arguments, const Help &help) {
  app->name(help.program)->description(help.summary)->footer(help.footer);
  app->set_version_flag("--version", help.version);

  std::vector<std::string> reversed = respell(arguments);
  std::ranges::reverse(reversed);
  try {
    app->parse(reversed);
  } catch (const CLI::Success &request) {
    std::ostringstream text;
    app->exit(request, text);
    llvm::outs() << text.str();
    return ExitSuccess;
  } catch (const CLI::ParseError &error) {
    return refuse(error.what());
  }
  for (StringRef extra : app->remaining()) {
    if (extra == "--")
      continue;
    if (!extra.starts_with("-"))
      return refuse("one input file is the most, and '" + extra + "' is a second");
    return refuse(describeUnknownOption(extra.split('=').first));
  }
  for (const Check &check : checks)
    if (std::optional<int> status = check())
      return status;
  return std::nullopt;
}

int CommandLine::refuse(const Twine &message) const {
  if (throwsRefusals)
    fail(message.str());
  const std::string &program = app->get_name();
  llvm::errs() << program << ": error: " << message << "\nRun '" << program
               << " --help' for the options.\n";
  return ExitWrongCall;
}

} // namespace toy
