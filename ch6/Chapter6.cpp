// Start here. Chapter 6 takes over where chapter 5's passes end:
//
//   loops -> Translator -> LLVM IR -> Backend -> object code -> Jit
#include "ch6/Chapter6.h"

#include "common/runtime/Allocator.h"
#include "common/runtime/Threads.h"

namespace toy {

Chapter6::Chapter6() : threadCount(runtime::countAvailableCores()) {
  chapter = 6;
  defaultAction = "jit";
  commandLine.addNumber("--threads", threadCount, 1, runtime::MaxThreads,
                        "Threads for parallel loops; by default, one for each core");

  auto printLLVM = [](NativeCompiler &compiler, Module &module, raw_ostream &os) {
    compiler.printLLVM(module, os);
    return success();
  };
  addNativeAction("llvm", "LLVM IR", printLLVM);
  addNativeAction("mlir-llvm", "The same as llvm", printLLVM);
  addNativeAction("asm", "Assembly for this machine",
                  [](NativeCompiler &compiler, Module &module, raw_ostream &os) {
                    compiler.printAssembly(module, os);
                    return success();
                  });
  addNativeAction("jit", "Compile to native code and run it",
                  std::bind_front(&Chapter6::runNatively, this));
}

int Chapter6::run() {
  // Whoever just runs a program wants it fast.
  passManager.options.optimizes |= actionName.empty();
  machine = describeHost();
  machine.threads = threadCount;
  runtime::setThreadCount(threadCount);
  return Chapter5::run();
}

void Chapter6::addNativeAction(StringRef name, StringRef help, NativeAction action) {
  addModuleAction(name, help, [this, action = std::move(action)](Module &module, raw_ostream &os) {
    if (failed(runPasses(module)))
      return failure();
    NativeCompiler compiler(times, passManager.options.optimizes);
    return action(compiler, module, os);
  });
}

LogicalResult Chapter6::runNatively(NativeCompiler &compiler, Module &module, raw_ostream &os) {
  StringRef entry = getMain(module).getName();
  NativeCompiler::Program program = compiler.compile(module);
  runtime::ScopedOutput output = printProgramOutputTo(os);
  LogicalResult result = Jit(exports).run(program, entry, diagnostics, times);
  if (failed(result))
    runtime::freeBuffersExcept({});
  assert(runtime::countLiveBuffers() == 0 && "the compiled program leaks");
  return result;
}

} // namespace toy
