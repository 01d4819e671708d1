// The run-time library by name, for whoever makes a program's calls on its behalf.
#pragma once

#include "common/LLVM.h"

#include "llvm/ADT/StringMap.h"

namespace toy {

/// Each function in RuntimeCalls.h takes at most a text, one tensor or scalar, and some integers.
struct RuntimeArguments {
  std::string text;
  llvm::MutableArrayRef<double> elements;
  ArrayRef<int64_t> shape;
  SmallVector<int64_t, 2> integers;
};

using RuntimeFunction = void (*)(const RuntimeArguments &);
const llvm::StringMap<RuntimeFunction> &getRuntimeLibrary();

} // namespace toy
