// Start here. Chapter 6 takes over where chapter 5's passes end:
//
//   loops -> Translator -> LLVM IR -> Backend -> object code --+--> Jit -> Entry
//                                                              +--> link -> executable
//
// The REPL sends each input down the whole pipeline, from the parser to an Entry.
#include "ch6/Chapter6.h"

#include "ch2/text/Printer.h"
#include "ch4/specialize/Specializer.h"
#include "ch6/codegen/NativeCompiler.h"
#include "ch6/repl/Repl.h"
#include "common/runtime/Limits.h"
#include "common/runtime/Threads.h"

#include "llvm/Support/Process.h"

namespace toy {

Chapter6::Chapter6() {
  chapter = 6;
  defaultAction = "jit";
  commandLine.addNumber("--threads", threadCount, 1, runtime::MaxThreads,
                        "Threads for parallel loops; by default, one for each core");
  commandLine.addFlag("-g", hasDebugInfo, "Let a debugger see the lines of the source");
  commandLine.addFlag("--repl", wantsRepl, "Start the REPL, even on a pipe; FILE is loaded first");
  ModuleAction printLoops = afterPasses([this](NativeCompiler &, Module &module, raw_ostream &os) {
    print(module, os, getPrintedLocations());
  });
  ModuleAction printLLVM = afterPasses(&NativeCompiler::printLLVM);
  ModuleAction printAssembly = afterPasses(&NativeCompiler::printAssembly);
  addModuleAction("llvm", "LLVM IR", printLLVM);
  addModuleAction("mlir-llvm", "The same as llvm", printLLVM);
  addModuleAction("asm", "Assembly for this machine", printAssembly);
  addModuleAction("obj", "An object file that holds the run-time library too",
                  afterPasses(linkInto(LinkOutput::Object)));
  addModuleAction("exe", "An executable for this machine; needs -o",
                  afterPasses(linkInto(LinkOutput::Executable)));
  addModuleAction("jit", "Compile to native code and run it",
                  [this](Module &module, raw_ostream &) { return runMain(module); });

  showCommands = {
      {"ir", "Show the optimised Toy IR", std::bind_front(&Chapter6::emitToyIR, this)},
      {"loops", "Show the loops and buffers", printLoops},
      {"llvm", "Show the LLVM IR", printLLVM},
      {"asm", "Show the assembly", printAssembly},
  };
}

bool Chapter6::startsRepl() const {
  bool hasNothingToDo = inputPath.empty() && outputPath.empty() && actionName.empty();
  return wantsRepl || (hasNothingToDo && llvm::sys::Process::StandardInIsUserInput());
}

int Chapter6::run() {
  // Whoever just runs a program wants it fast, and whoever debugs one wants all of its lines.
  passManager.options.optimizes |=
      llvm::is_contained({"", "obj", "exe"}, actionName) && !hasDebugInfo;
  machine = describeHost();
  machine.threads = threadCount > 0 ? threadCount : runtime::countAvailableCores();
  runtime::currentCall.threadCount = machine.threads;

  if (startsRepl())
    return startRepl();
  if (actionName == "obj" && outputPath.empty() && llvm::outs().is_displayed())
    return commandLine.refuse("-emit=obj would write to the terminal; give -o FILE");
  return actionName == "exe" ? writeExecutable() : Chapter5::run();
}

NativeCompiler &Chapter6::getNativeCompiler() {
  NativeCompiler::Options options{.optimizes = passManager.options.optimizes,
                                  .hasDebugInfo = hasDebugInfo,
                                  .expectedCalls = expectedCalls};
  return nativeCompiler ? *nativeCompiler : nativeCompiler.emplace(sources, times, options);
}

Chapter6::ModuleAction Chapter6::afterPasses(NativeAction action) {
  return [this, action = std::move(action)](Module &module, raw_ostream &os) {
    if (failed(runPasses(module)))
      return failure();
    action(getNativeCompiler(), module, os);
    return success();
  };
}

std::optional<Entry> Chapter6::compile(Module &module, StringRef function,
                                       ArrayRef<Type> argumentTypes) {
  makeRoot(module.lookup(function), argumentTypes);
  if (failed(runPasses(module)))
    return std::nullopt;
  if (interactiveMode)
    insertInterruptChecks(module);
  Function lowered = module.lookup(function);
  NativeCompiler::Program program = getNativeCompiler().compile(module, lowered);
  return times.measure("link", [&] {
    return Entry(lowered, std::move(program), jit ? *jit : jit.emplace(exports, hasDebugInfo));
  });
}

LogicalResult Chapter6::runMain(Module &module) {
  std::optional<Entry> entry = compile(module, getMain(module).getName().str(), {});
  return success(entry && times.measure("run", [&] { return entry->call({}, diagnostics); }));
}

Chapter6::NativeAction Chapter6::linkInto(LinkOutput output) {
  return [this, output](NativeCompiler &compiler, Module &module, raw_ostream &os) {
    NativeCompiler::Program program = compiler.compile(module, getMain(module));
    compiler.makeStandalone(program, threadCount);
    times.measure("link", [&] { link(program.objects, output, os); });
  };
}

int Chapter6::writeExecutable() {
  if (outputPath.empty() || outputPath == "-")
    return commandLine.refuse("-emit=exe needs -o FILE");
  if (int status = Chapter5::run(); status != ExitSuccess)
    return status;
  std::error_code error = makeExecutable(outputPath);
  if (error)
    llvm::errs() << formatMessage({.file = outputPath}, "error",
                                  "cannot make it executable: " + error.message());
  return error ? ExitProgramError : ExitSuccess;
}

int Chapter6::startRepl() {
  if (!actionName.empty() || !outputPath.empty())
    return commandLine.refuse("--repl takes neither -emit nor -o");
  // Going through the earlier chapters' run() lets them check their options.
  interactiveMode = [this] { return Repl(*this).run(inputPath == "-" ? "" : inputPath); };
  return Chapter5::run();
}

} // namespace toy
