// From a module of loop-level IR to LLVM IR, assembly or object code for the host.
#pragma once

#include "ch2/ir/Function.h"
#include "ch6/codegen/Backend.h"
#include "common/Timing.h"

namespace toy {

class NativeCompiler {
public:
  NativeCompiler(PhaseTimes &times, bool optimizes);
  ~NativeCompiler();

  /// These two optimise every function, so that there is something to see even in a small program.
  void printLLVM(Module &module, raw_ostream &os);
  void printAssembly(Module &module, raw_ostream &os);

  struct Program {
    /// One object for the hot functions, and one for the rest.
    std::vector<std::string> objects;
    std::vector<Location> sites;
  };
  Program compile(Module &module);

private:
  struct Unit;
  void translate(Unit &unit, Module &module, function_ref<bool(Function)> isIncluded,
                 std::vector<Location> &sites);
  void translateAll(Unit &unit, Module &module);

  PhaseTimes &times;
  bool optimizes;
  Backend backend;
};

} // namespace toy
