// The steps that every toyc-chN shares, from argv to the exit status.
#include "common/Driver.h"

#include "common/LaterChapters.h"
#include "common/explore/Page.h"
#include "common/runtime/Files.h"
#include "common/runtime/RunOutput.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <malloc.h>

namespace toy {

Driver::Driver() {
  commandLine.addPositional("FILE", inputPath, "The program; '-' or none reads standard input");
  commandLine.addText("--emit", "KIND", actionName, "What to produce: one of the kinds below");
  commandLine.addText("-o", "FILE", outputPath, "Write to FILE, not to standard output");
  commandLine.addText("--explore", "PAGE", pagePath,
                      "Write an HTML page that shows every stage, and run nothing");
  commandLine.addFlag("--time", showsTimes, "List the time of each phase on standard error");
}

void Driver::addAction(StringRef name, StringRef help, Action action) {
  actions.push_back({name.str(), help.str(), std::move(action)});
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
  // A full heap is an error to report, not a reason to die.
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { throw std::bad_alloc(); });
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

static bool isSameFile(const std::string &first, const std::string &second) {
  return !second.empty() && second != "-" && runtime::isSameFile(first, second);
}

int Driver::run() {
  const std::string &name = actionName.empty() ? defaultAction : actionName;
  auto entry = llvm::find_if(actions, [&](const NamedAction &entry) { return entry.name == name; });
  if (entry == actions.end())
    return commandLine.refuse(describeUnknownOption("--emit=" + name));
  std::string input = inputPath.empty() || inputPath == "-" ? "/dev/stdin" : inputPath;
  if (isSameFile(input, outputPath))
    return commandLine.refuse("-o would overwrite the input, '" + input + "'");
  if (isSameFile(input, pagePath))
    return commandLine.refuse("--explore would overwrite the input, '" + input + "'");
  // In `toyc --explore program.toy`, the page's name has been forgotten.
  if (pagePath.ends_with(".toy") || pagePath.ends_with(".mlir"))
    return commandLine.refuse("--explore takes the page to write, and '" + pagePath +
                              "' is named like a program; try --explore=page.html");
  if (!pagePath.empty() && !outputPath.empty() && actionName.empty())
    return commandLine.refuse("with --explore, -o needs an -emit");
  if (!pagePath.empty() && (pagePath == outputPath || isSameFile(pagePath, outputPath)))
    return commandLine.refuse("--explore and -o name the same file");

  LogicalResult result = catchErrors(diagnostics, [&] {
    if (interactiveMode)
      return interactiveMode();
    source = sources.addFile(inputPath.empty() ? "-" : inputPath);
    if (!pagePath.empty())
      if (LogicalResult explored = writePage(); failed(explored) || actionName.empty())
        return explored;
    return runAction(entry->action);
  });
  diagnostics.flush(llvm::errs());
  printReports();
  return failed(result) ? ExitProgramError : ExitSuccess;
}

/// An action either runs the program, whose output goes out as it comes, or writes a dump.
LogicalResult Driver::runAction(const Action &action) {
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

/// A program with an error gets its page too.
LogicalResult Driver::writePage() {
  explore::Page page(source);
  LogicalResult result = catchErrors(diagnostics, [&] { return addStages(page); });
  std::string html =
      times.measure("page", [&] { return explore::renderHtml(page, chapter, diagnostics); });
  if (pagePath == "-")
    llvm::outs() << html;
  else
    runtime::writeWholeFile(pagePath, {html});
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
