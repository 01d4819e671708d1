// Links object code into this process with LLVM's ORC JIT, and runs it.
#pragma once

#include "ch6/codegen/NativeCompiler.h"
#include "common/Diagnostics.h"

namespace toy {

class Jit {
public:
  Jit();
  ~Jit();

  /// Lets compiled code call a function of this process. The run-time library is there already.
  void define(StringRef name, void *address);

  /// Links `program`, calls its function `entry`, and unloads it again. A run-time error is
  /// reported at its site.
  LogicalResult run(const NativeCompiler::Program &program, StringRef entry,
                    Diagnostics &diagnostics, PhaseTimes &times);

private:
  struct Session;
  std::unique_ptr<Session> session;
};

} // namespace toy
