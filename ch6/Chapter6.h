// Chapter 6: from loops to native code, through LLVM, and a REPL on top of that.
#pragma once

#include "ch5/Chapter5.h"
#include "ch6/Entry.h"
#include "ch6/Jit.h"
#include "ch6/Linker.h"

namespace toy {

class Chapter6 : public Chapter5 {
public:
  Chapter6();

  /// The one way from a module in the Toy dialect to code that runs. It uses the module up, and
  /// gives nothing after an error.
  virtual std::optional<Entry> compile(Module &module, StringRef function,
                                       ArrayRef<Type> argumentTypes);

  LogicalResult loadModule(Module &module) override {
    return generateModule ? generateModule(module) : Chapter5::loadModule(module);
  }

  bool startsRepl() const;

  /// A command such as `:llvm EXPR`, which compiles a statement part of the way and prints it.
  struct ShowCommand {
    std::string name;
    std::string help;
    ModuleAction action; // It starts from the Toy IR, as that of an -emit does.
  };
  std::vector<ShowCommand> showCommands;

  bool wantsRepl = false;
  /// How often an entry is likely to be called, which decides how much of it is worth optimising.
  double expectedCalls = 1;
  /// If it is set, an -emit starts from the IR that it makes, and not from the input's.
  std::function<LogicalResult(Module &)> generateModule;

protected:
  int run() override;

  /// What compiled code can call. Chapter 7 adds to it.
  std::vector<Export> exports = getRuntimeExports();

private:
  /// An action that starts from the loop-level IR.
  using NativeAction = std::function<void(NativeCompiler &, Module &, raw_ostream &)>;
  ModuleAction afterPasses(NativeAction action);
  NativeAction linkInto(LinkOutput output);
  LogicalResult runMain(Module &module);
  NativeCompiler &getNativeCompiler();

  int startRepl();
  int writeExecutable();

  int64_t threadCount = 0; // 0 means one for each core.
  bool hasDebugInfo = false;

  // Each is made when it is first needed.
  std::optional<NativeCompiler> nativeCompiler;
  std::optional<Jit> jit;
};

} // namespace toy
