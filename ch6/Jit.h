// Links object code into this process with LLVM's ORC JIT, and runs it.
#pragma once

#include "ch6/codegen/NativeCompiler.h"
#include "ch6/runtime/Exports.h"
#include "common/Diagnostics.h"

namespace toy {

/// Something in this process that compiled code may refer to.
struct Export {
  template <typename T>
  Export(StringRef name, T *address) : name(name), address(reinterpret_cast<void *>(address)) {}

  StringRef name;
  void *address;
};

/// The functions of ch6/runtime/Exports.h.
std::vector<Export> getRuntimeExports();

class Jit {
public:
  explicit Jit(ArrayRef<Export> exports, bool tellsDebugger = false);
  ~Jit();

  /// Frees whatever was loaded before.
  void load(ArrayRef<std::string> objects);
  void *lookup(StringRef name);

  /// Loads `program`, and calls its entry point. A run-time error is reported at its site.
  LogicalResult run(const NativeCompiler::Program &program, Diagnostics &diagnostics,
                    PhaseTimes &times, const runtime::Slot *arguments = nullptr,
                    runtime::Slot *results = nullptr);

private:
  struct Session;
  std::unique_ptr<Session> session;
};

} // namespace toy
