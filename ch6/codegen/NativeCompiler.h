// From a module of loop-level IR to LLVM IR, assembly or object code for the host.
#pragma once

#include "ch2/ir/Function.h"
#include "ch6/codegen/Backend.h"
#include "common/Source.h"
#include "common/Timing.h"

namespace toy {

class NativeCompiler {
public:
  struct Options {
    bool optimizes = false;
    bool hasDebugInfo = false;
    double expectedCalls = 1; // Of the entry.
  };
  NativeCompiler(const SourceManager &sources, PhaseTimes &times, Options options);

  /// These two optimise every function, so that there is something to see even in a small program.
  void printLLVM(Module &module, raw_ostream &os);
  void printAssembly(Module &module, raw_ostream &os);
  /// Lends out the module that printLLVM would print.
  void inspectLLVM(Module &module, function_ref<void(llvm::Module &)> inspect);

  struct Program {
    std::vector<std::string> objects;
    std::vector<Location> sites;
  };
  /// The program's entry point calls `entry`.
  Program compile(Module &module, Function entry);

  /// Adds what an executable cannot ask toyc for: the text of its sites, and its number of threads.
  void makeStandalone(Program &program, int64_t threadCount);

private:
  struct Unit;
  void translate(Unit &unit, Module &module, function_ref<bool(Function)> isIncluded,
                 std::vector<Location> &sites, Function entry = {});

  const SourceManager &sources;
  PhaseTimes &times;
  Options options;
  Backend backend;
};

// Optimising an operation takes about as long as running it 50,000 times unoptimised. So
// only the functions that do real work go through LLVM's optimiser.

/// Each public function is taken to be called so many times.
DenseSet<Function> findHotFunctions(Module &module, double calls = 1);

// Lets Ctrl-C stop compiled code. A signal can come at any instruction, even inside the allocator,
// so its handler only sets a flag. The code tests the flag where it is safe to fail.

/// Puts a test before each call of loop-level IR, and in each loop that may take long. A nest's own
/// loops get none, nor does one that walks through a buffer: they end by themselves, and a test
/// would keep them from being vectorised.
void insertInterruptChecks(Module &module);

} // namespace toy
