// Chapter 6: from loops to native code, through LLVM.
#pragma once

#include "ch5/Chapter5.h"
#include "ch6/Jit.h"

namespace toy {

class Chapter6 : public Chapter5 {
public:
  Chapter6();

protected:
  int run() override;

  /// What compiled code can call. Chapter 7 adds to it.
  std::vector<Export> exports = getRuntimeExports();

private:
  /// Adds an action that starts from the loop-level IR.
  using NativeAction = std::function<LogicalResult(NativeCompiler &, Module &, raw_ostream &)>;
  void addNativeAction(StringRef name, StringRef help, NativeAction action);
  LogicalResult runNatively(NativeCompiler &compiler, Module &module, raw_ostream &os);

  int64_t threadCount;
};

} // namespace toy
