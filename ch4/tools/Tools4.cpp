// Reads the options, and puts the tools that they ask for around the passes.
#include "ch4/tools/Tools4.h"

#include "ch2/text/Printer.h"
#include "ch4/specialize/Specializer.h"
#include "ch4/tools/PassChecker.h"
#include "ch4/tools/Recorder.h"

#include "llvm/Support/Format.h"

namespace toy {

Tools4::Tools4(Chapter4 &compiler) : Tools2(compiler), compiler(compiler) {
  CommandLine &commandLine = compiler.commandLine;
  commandLine.addFlag("--list-passes", listsPasses, "List the passes, in the order that they run");
  commandLine.addList("--passes", "PASS", selection, "Run just these passes, and print the IR");
  commandLine.addFlag("--check-passes", checksPasses,
                      "Name the first pass and rule that change what the program does");
  commandLine.addNumber("--check-seconds", secondsPerRun, 1, 1'000'000,
                        "How long each run of --check-passes may take; by default, 3");
  commandLine.addFlag("--remarks", showsRemarks,
                      "Say what was optimised at each place, or why not");
}

static auto getNames(ArrayRef<Pass> passes) {
  return llvm::map_to_vector(passes, [](const Pass &pass) { return pass.name; });
}

std::optional<int> Tools4::start() {
  if (listsPasses) {
    listPasses();
    return ExitSuccess;
  }
  if (checksPasses || showsRemarks) {
    if (compiler.actionName == "ast" || compiler.actionName == "tokens")
      return refuse("--check-passes and --remarks need passes, and -emit=" + compiler.actionName +
                    " runs none");
    compiler.context.observer = this;
  }
  return selection.empty() ? Tools2::start() : startSelection();
}

void Tools4::listPasses() {
  llvm::StringSet<> listed;
  auto list = [&](const Pass &pass, StringRef role) {
    if (listed.insert(pass.name).second)
      llvm::outs() << llvm::left_justify(pass.name, 21) << " " << llvm::left_justify(role, 9)
                   << pass.description << "\n";
  };
  for (const Pass &pass : compiler.getPipeline())
    list(pass, pass.role == Pass::Required ? "always" : "-opt");
  for (const Pass &pass : getAllPasses())
    list(pass, "unused");
}

std::optional<int> Tools4::startSelection() {
  if (!pagePath.empty())
    return refuse("--explore shows the whole pipeline, and takes no --passes");
  auto names = getNames(compiler.getPipeline());
  for (StringRef name : selection) {
    if (llvm::is_contained(names, name))
      continue;
    if (llvm::is_contained(getNames(getAllPasses()), name))
      return refuse("pass '" + name + "' belongs to another --target");
    std::string suggestion = suggestName(name, names);
    return refuse("unknown pass '" + name + "'" +
                  (suggestion.empty() ? "; see --list-passes" : suggestion));
  }
  if (!compiler.actionName.empty() && compiler.actionName != "mlir")
    return refuse("--passes prints the IR, so it cannot go with -emit=" + compiler.actionName);
  if (!compiler.passManager.options.disabled.empty())
    return refuse("--passes runs all that it names, and takes no --disable-pass");

  compiler.actionName = "mlir";
  compiler.passManager.options.verifiesEach = true;
  compiler.action = compiler.onModule([this](Module &module, raw_ostream &os) {
    Pipeline pipeline = compiler.getPipeline();
    if (failed(compiler.passManager.run(selectPasses(selection, pipeline, compiler.diagnostics),
                                        module)))
      return failure();
    print(module, os, compiler.getPrintedLocations());
    return success();
  });
  return std::nullopt;
}

static LogicalResult runWatchedBy(ArrayRef<std::unique_ptr<Remarker>> remarkers, Module &module,
                                  Observer::Run run) {
  if (remarkers.empty())
    return run();
  Attachment attachment(module.getContext(), *remarkers.front());
  return remarkers.front()->watchPipeline(
      module, [&] { return runWatchedBy(remarkers.drop_front(), module, run); });
}

LogicalResult Tools4::watchPipeline(Module &module, Run run) {
  if (!showsRemarks)
    return runChecked(module, run);
  Remarks remarks(compiler.sources);
  Remarkers remarkers;
  addRemarkers(remarkers, remarks);
  if (failed(runWatchedBy(remarkers, module, [&] { return runChecked(module, run); })))
    return failure();
  remarks.flush(llvm::errs());
  if (!compiler.passManager.options.optimizes && selection.empty())
    llvm::errs() << formatMessage(compiler.sources.getPosition({}), "remark",
                                  "the optimisations are off; -opt turns them on");
  return success();
}

LogicalResult Tools4::runChecked(Module &module, Run run) {
  if (!checksPasses)
    return run();
  PassChecker checker(Judge(compiler.handlers, trialSetups, compiler.sources, secondsPerRun),
                      compiler.diagnostics);
  Attachment attachment(module.getContext(), checker);
  return checker.watchPipeline(module, run);
}

namespace {

/// Which clone each call was given, whether it was inlined, and what a gradient saves.
class CallRemarker : public Remarker {
public:
  using Remarker::Remarker;

  void notifyChosen(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "grad")
      remarks.add(op.getLoc(), Topic::Grad, reason);
    if (rule == "inline")
      remarks.add(op.getLoc(), Topic::Inline, "inlined " + quoteCallee(op));
    // A clone's name lists the shapes that it takes and the constants that it has dropped.
    if (rule == "specialize" && op.get(attr::Callee).contains('(') &&
        !op.get(attr::Callee).ends_with("()"))
      remarks.add(op.getLoc(), Topic::Specialize,
                  "specialised as " + op.get(attr::Callee) +
                      (reason.str().empty() ? "" : ", but ") + reason);
  }

  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "inline")
      remarks.add(op.getLoc(), Topic::Inline, quoteCallee(op) + " is not inlined: " + reason);
  }

private:
  static std::string quoteCallee(Operation &call) {
    return "'" + getGenericName(call.get(attr::Callee)).str() + "'";
  }
};

} // namespace

void Tools4::addRemarkers(Remarkers &remarkers, Remarks &remarks) {
  remarkers.push_back(std::make_unique<CallRemarker>(remarks));
}

LogicalResult Tools4::addModuleStages(Module &module, explore::Page &page) {
  if (failed(Tools2::addModuleStages(module, page)))
    return failure();
  if (!compiler.passManager.options.optimizes)
    page.notes.emplace_back("Add -opt to see the optimisations, and their rewrites.");
  Recorder recorder(module, page);
  return compiler.runPasses(module);
}

} // namespace toy
