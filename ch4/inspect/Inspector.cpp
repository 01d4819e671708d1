// Reads the options, and puts the tools that they ask for around the passes.
#include "ch4/inspect/Inspector.h"

#include "ch2/text/Printer.h"
#include "ch4/inspect/PassChecker.h"

#include "llvm/ADT/ScopeExit.h"

namespace toy {

void Inspector::addOptions(CommandLine &commandLine) {
  commandLine.addFlag("--list-passes", listsPasses, "List the passes, in the order that they run");
  commandLine.addList("--passes", "PASS", selection, "Run just these passes, and print the IR");
  commandLine.addFlag("--check-passes", checksPasses,
                      "Name the first pass and rule that change what the program does");
  commandLine.addNumber("--check-seconds", secondsPerRun, 1, 1'000'000,
                        "How long each run of --check-passes may take; by default, 3");
  commandLine.addFlag("--remarks", showsRemarks,
                      "Say what was optimised at each place, or why not");
}

std::optional<int> Inspector::start(ArrayRef<Pass> pipeline, std::string &actionName,
                                    bool isInteractive, const CommandLine &commandLine) {
  if (listsPasses) {
    printPassList(pipeline, catalog, llvm::outs());
    return ExitSuccess;
  }
  if (isInteractive && (checksPasses || showsRemarks || hasSelection()))
    return commandLine.refuse("--passes, --check-passes and --remarks need a file, not the REPL");
  if ((checksPasses || showsRemarks) && (actionName == "ast" || actionName == "tokens"))
    return commandLine.refuse("--check-passes and --remarks need passes, and -emit=" + actionName +
                              " runs none");
  if (!hasSelection())
    return std::nullopt;

  auto names = llvm::map_to_vector(pipeline, [](const Pass &pass) { return pass.name; });
  for (StringRef name : selection) {
    if (llvm::is_contained(names, name))
      continue;
    if (catalog.contains(name))
      return commandLine.refuse("pass '" + name + "' belongs to another --target");
    std::string suggestion = suggestName(name, names);
    return commandLine.refuse("unknown pass '" + name + "'" +
                              (suggestion.empty() ? "; see --list-passes" : suggestion));
  }
  if (!actionName.empty() && actionName != "mlir")
    return commandLine.refuse("--passes prints the IR, so it cannot go with -emit=" + actionName);
  if (!passManager.options.disabled.empty())
    return commandLine.refuse("--passes runs all that it names, and takes no --disable-pass");
  actionName = "mlir";
  passManager.options.verifiesEach = true;
  return std::nullopt;
}

LogicalResult Inspector::run(ArrayRef<Pass> passes, Module &module) {
  if (!showsRemarks)
    return runChecked(passes, module);

  Remarks remarks(getSources());
  std::vector<std::unique_ptr<Remarker>> remarkers;
  for (const auto &create : remarkerFactories)
    if (std::unique_ptr<Remarker> remarker = create(remarks)) {
      module.getContext().addListener(remarker.get());
      passManager.addInstrumentation(remarker.get());
      remarkers.push_back(std::move(remarker));
    }
  llvm::scope_exit detach([&] {
    for (const std::unique_ptr<Remarker> &remarker : remarkers) {
      module.getContext().removeListener(remarker.get());
      passManager.removeInstrumentation(remarker.get());
    }
  });
  if (failed(runChecked(passes, module)))
    return failure();
  for (const std::unique_ptr<Remarker> &remarker : remarkers)
    remarker->finish(module);
  remarks.flush(llvm::errs());
  if (!passManager.options.optimizes && !hasSelection())
    llvm::errs() << formatMessage(getSources().getPosition({}), "remark",
                                  "the optimisations are off; -opt turns them on");
  return success();
}

LogicalResult Inspector::runChecked(ArrayRef<Pass> passes, Module &module) {
  if (!checksPasses)
    return passManager.run(passes, module);

  PassChecker checker(Judge(handlers, trialSetups, getSources(), secondsPerRun), diagnostics);
  std::vector<Pass> checked;
  for (const Pass &pass : passes) {
    bool settlesMeaning = catalog.lookup(pass.name).place == PassInfo::SettlesMeaning;
    checked.push_back({pass.name, pass.role, [&checker, &pass, settlesMeaning](Module &current) {
                         checker.run(pass, current, settlesMeaning);
                       }});
  }
  if (failed(passManager.run(checked, module)))
    return failure();
  checker.printSummary(llvm::errs());
  return success();
}

LogicalResult Inspector::runSelection(ArrayRef<Pass> pipeline, Module &module, raw_ostream &os) {
  if (failed(run(selectPasses(selection, pipeline, catalog), module)))
    return failure();
  print(module, os, passManager.options.printedLocations);
  return success();
}

} // namespace toy
