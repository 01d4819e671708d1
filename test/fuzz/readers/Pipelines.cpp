// The real chapter 7, set up by its own options, with the input in memory and its errors checked.
#include "test/fuzz/readers/Pipelines.h"

#include "ch1/Parser.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"
#include "ch4/grad/Grad.h"
#include "ch6/codegen/NativeCompiler.h"
#include "ch7/Chapter7.h"
#include "ch7/targets/KernelOps.h"
#include "test/fuzz/readers/BoundedRun.h"
#include "test/fuzz/readers/Target.h"

namespace toy {
namespace {

std::string takeErrors(Diagnostics &diagnostics) {
  std::string text;
  llvm::raw_string_ostream os(text);
  diagnostics.flush(os);
  return text;
}

/// Returns whether a step succeeded. If it did not, it must have blamed a place in the input.
bool check(LogicalResult result, Diagnostics &diagnostics) {
  std::string errors = takeErrors(diagnostics);
  if (failed(result) == errors.empty())
    reportFinding("a step's result and its errors disagree:\n" + errors);
  StringRef message = StringRef(errors).split(": error: ").second;
  if (errors.starts_with("input: ") || message.starts_with("internal error"))
    reportFinding("an error is the compiler's own, or has no location:\n" + errors);
  return succeeded(result);
}

/// Chapter 3's interpreter does not know these.
bool needsPasses(Module &module) {
  bool found = false;
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) {
      found |= op.is(ops::Grad) || op.is(ops::Launch) || op.is(ops::Thread);
    });
  return found;
}

class CheckedCompiler : public Chapter7 {
public:
  /// All that chapter 3 does. Returns whether the input gave valid IR. It keeps nothing of it.
  bool tryFrontEnd(StringRef text, InputKind kind) {
    SourceManager ownSources;
    Diagnostics errors(ownSources);
    Context ownContext;
    Module module(ownContext);
    if (!load(ownSources.addText("input", text), kind, module, errors))
      return false;

    std::string printed;
    llvm::raw_string_ostream os(printed);
    print(module, os);
    Module copy(ownContext);
    if (failed(readModule(ownSources.addText("printed", printed), dialect, copy, errors)))
      reportFinding("the printed IR does not read back:\n" + takeErrors(errors));
    if (kind == InputKind::IR && !needsPasses(module))
      tryRunning(module, errors);
    return true;
  }

  /// Returns whether the passes accepted the input.
  bool tryPasses(StringRef text, InputKind kind, std::vector<std::string> options) {
    bool isAccepted = false;
    interactiveMode = [&] {
      Module module(context);
      isAccepted = load(sources.addText("input", text), kind, module, diagnostics) &&
                   check(runPasses(module), diagnostics);
      if (isAccepted && !passManager.options.optimizes)
        NativeCompiler(sources, times, {}).printLLVM(module, llvm::nulls());
      if (isAccepted && kind == InputKind::IR && !llvm::is_contained(options, "--target=gpu-sim"))
        tryRunning(module, diagnostics);
      return success();
    };
    options.insert(options.end(), {"-emit=loops", "--verify-each", "--threads=2"});
    if (commandLine.parse(options, {}) || run() != ExitSuccess)
      reportFinding("a pass threw an error, which has no location");
    return isAccepted;
  }

private:
  bool load(StringRef text, InputKind kind, Module &module, Diagnostics &errors) {
    if (kind == InputKind::IR)
      return check(readModule(text, dialect, module, errors), errors);
    ast::File file = Parser(text, errors).parseFile();
    Frontend frontend(file, language, module.getContext(), errors);
    return check(errors.getResult(), errors) && check(frontend.check(), errors) &&
           check(IRGen(frontend, module).emitFile(), errors) && isValid(module, errors);
  }

  /// A limit is the one thing that the front end leaves to the verifier.
  static bool isValid(Module &module, Diagnostics &errors) {
    if (succeeded(verify(module, errors)))
      return true;
    if (std::string text = takeErrors(errors); !StringRef(text).contains("the limit of"))
      reportFinding("the front end made invalid IR:\n" + text);
    return false;
  }

  /// IR that was read has nothing between it and the interpreter except the verifier.
  void tryRunning(Module &module, Diagnostics &errors) {
    runBounded(module, handlers, errors);
    check(errors.getResult(), errors);
  }
};

} // namespace

void tryPipelines(StringRef text, InputKind kind) {
  // Most inputs stop here, sooner than a new compiler could be made.
  static CheckedCompiler frontEnd;
  if (!frontEnd.tryFrontEnd(text, kind))
    return;
  bool isAccepted = CheckedCompiler().tryPasses(text, kind, {});
  if (CheckedCompiler().tryPasses(text, kind, {"-opt"}) != isAccepted)
    reportFinding("-opt changes whether the program is accepted");
  if (isAccepted)
    CheckedCompiler().tryPasses(text, kind, {"-opt", "--target=gpu-sim", "--offload-above=0"});
}

} // namespace toy
