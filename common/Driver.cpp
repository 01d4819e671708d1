// The steps that every toyc-chN shares, from argv to the exit status.
#include "common/Driver.h"

#include "common/Diagnostics.h"
#include "common/runtime/Files.h"
#include "common/runtime/RunOutput.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <malloc.h>
#include <mutex>

namespace toy {

Driver::Driver() {
  // A full heap is an error to report, not a reason to die.
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { throw std::bad_alloc(); });
  });
  commandLine.addPositional("FILE", inputPath, "The program; '-' or none reads standard input");
  commandLine.addText("--emit", "KIND", actionName, "What to produce: one of the kinds below");
  commandLine.addText("-o", "FILE", outputPath, "Write to FILE, not to standard output");
  commandLine.addFlag("--time", showsTimes, "List the time of each phase on standard error");
  commandLine.addCheck([this] { return chooseAction(); });
}

void Driver::addAction(StringRef name, StringRef help, Action added) {
  actions.push_back({name.str(), help.str(), std::move(added)});
}

CommandLine::Help Driver::getHelp(StringRef program) const {
  std::string footer = "Kinds for -emit:\n";
  llvm::raw_string_ostream os(footer);
  for (const NamedAction &entry : actions)
    os << "  " << llvm::left_justify(entry.name, 14) << entry.help
       << (entry.name == defaultAction ? " (the default)\n" : "\n");
  os << "\nLong options take one dash or two.";
  std::string chapterName = "chapter " + std::to_string(chapter);
  return {.program = program.str(),
          .summary = "The Toy compiler, as of " + chapterName,
          .footer = footer,
          .version = "toyc " TOY_VERSION " (" + chapterName + ", LLVM " LLVM_VERSION_STRING ")"};
}

int Driver::main(int argc, char **argv) {
  // Without its "fast bins", malloc merges small free blocks. Then operations made one after
  // another lie together, and the passes over a large program miss the cache far less.
  mallopt(M_MXFAST, 0);

  std::vector<std::string> arguments(argv + 1, argv + argc);
  return runtime::runProcess([&] {
    std::optional<int> status =
        commandLine.parse(arguments, getHelp(llvm::sys::path::filename(argv[0])));
    if (!status)
      status = run();
    // Options such as --help write too, and that can fail like any output.
    LogicalResult written = catchErrors(diagnostics, [] { return success(); });
    diagnostics.flush(llvm::errs());
    return failed(written) ? ExitProgramError : *status;
  });
}

void Driver::configure(ArrayRef<std::string> options) {
  commandLine.throwsRefusals = true;
  inputPath = std::string("-");
  interactiveMode = [] { return success(); };
  if (!commandLine.parse(options, getHelp("toyc")))
    run();
}

std::optional<int> Driver::protectInput(StringRef option, const std::string &path) {
  std::string input = inputPath.empty() || inputPath == "-" ? "/dev/stdin" : inputPath;
  if (path.empty() || path == "-")
    return std::nullopt;
  sources.reserveForOutput(option, path);
  if (!runtime::isSameFile(input, path))
    return std::nullopt;
  return commandLine.refuse(option + " would overwrite the input, '" + input + "'");
}

std::optional<int> Driver::chooseAction() {
  const std::string &name = actionName.empty() ? defaultAction : actionName;
  auto entry = llvm::find_if(actions, [&](const NamedAction &entry) { return entry.name == name; });
  if (entry == actions.end())
    return commandLine.refuse(describeUnknownOption("--emit=" + name));
  action = entry->action;
  return protectInput("-o", outputPath);
}

int Driver::run() {
  LogicalResult result = catchErrors(diagnostics, [&] {
    if (interactiveMode)
      return interactiveMode();
    source = sources.addFile(inputPath.empty() ? "-" : inputPath);
    return runAction();
  });
  diagnostics.flush(llvm::errs());
  printReports();
  return failed(result) ? ExitProgramError : ExitSuccess;
}

/// An action either runs the program, whose output goes out as it comes, or writes a dump.
LogicalResult Driver::runAction() {
  std::string path = outputPath == "-" ? "" : outputPath;
  if (!path.empty())
    runtime::checkWritable(path); // Now, and not after the program has run for an hour.
  llvm::outs().flush();
  runtime::RunOutput output(path);
  std::string dump;
  llvm::raw_string_ostream dumpStream(dump);
  LogicalResult result = catchErrors(diagnostics, [&] {
    if (failed(action(path.empty() ? static_cast<raw_ostream &>(llvm::outs()) : dumpStream))) {
      if (!dump.empty())
        output.write(dump);
      return failure();
    }
    if (output.isUsed())
      output.finish();
    else if (!path.empty())
      runtime::writeWholeFile(path, {dump});
    return success();
  });
  std::string note = failed(result) ? output.abandon() : "";
  diagnostics.flush(llvm::errs());
  llvm::errs() << note;
  return result;
}

void Driver::printReports() {
  if (showsTimes)
    times.print(llvm::errs());
}

static std::string describeOutputError() {
  return "cannot write to standard output: " + llvm::outs().error().message();
}

LogicalResult catchErrors(Diagnostics &diagnostics, function_ref<LogicalResult()> work) {
  bool hasFailed = true;
  try {
    hasFailed = failed(work());
  } catch (const LocatedError &error) {
    diagnostics.error(error.loc, error.what());
  } catch (const ProgramError &error) {
    diagnostics.error({}, error.what());
  } catch (const std::bad_alloc &) {
    diagnostics.error({}, "out of memory");
  }
  llvm::outs().flush();
  if (llvm::outs().has_error() && !hasFailed) {
    diagnostics.error({}, describeOutputError());
    hasFailed = true;
  }
  llvm::outs().clear_error();
  return failure(hasFailed);
}

void checkStandardOutput() {
  if (llvm::outs().has_error())
    fail(describeOutputError());
}

} // namespace toy
