// What the exercises share: ways to put a pass into a pipeline that they have not written.
#pragma once

#include "ch4/passes/PassManager.h"

namespace toy {

inline Pipeline::iterator findPass(Pipeline &passes, StringRef name) {
  return llvm::find_if(passes, [&](const Pass &pass) { return pass.name == name; });
}

inline Pipeline insertBefore(StringRef next, Pass added, Pipeline passes) {
  passes.insert(findPass(passes, next), std::move(added));
  return passes;
}

} // namespace toy
