// How compiled code is started: by the JIT, or by the `main` in ch6/runtime/Main.cpp.
#pragma once

#include "common/Source.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace toy {

constexpr StringLiteral EntryPointName = "toy_entry";

/// C++ can only call a function whose signature it knew when it was compiled. So this defines a
/// runtime::EntryPoint, which takes the arguments of `function` from an array, and fills another
/// with its results.
void defineEntryPoint(llvm::Function &function);

/// Defines the two constants that ch6/runtime/Main.cpp declares.
void defineStartupData(llvm::Module &module, ArrayRef<Location> sites, const SourceManager &sources,
                       int64_t threadCount);

} // namespace toy
