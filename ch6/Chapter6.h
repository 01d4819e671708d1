// Chapter 6: from loops to native code, through LLVM.
#pragma once

#include "ch5/Chapter5.h"

namespace toy {

class NativeCompiler;

class Chapter6 : public Chapter5 {
public:
  Chapter6();

protected:
  int run() override;

private:
  /// Adds an action that starts from the loop-level IR.
  using NativeAction = std::function<LogicalResult(NativeCompiler &, Module &, raw_ostream &)>;
  void addNativeAction(StringRef name, StringRef help, NativeAction action);
  LogicalResult runNatively(NativeCompiler &compiler, Module &module, raw_ostream &os);

  int64_t threadCount;
};

} // namespace toy
