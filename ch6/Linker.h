// Joins a program's objects and the run-time library in one file, with the system's C++ compiler,
// which knows where that system keeps its linker, start-up code and libraries.
#pragma once

#include "common/LLVM.h"

namespace toy {

enum class LinkOutput : uint8_t { Object, Executable };

/// Writes the file's contents to `os`. Throws ProgramError.
void link(ArrayRef<std::string> objects, LinkOutput output, raw_ostream &os);

/// Lets whoever may read the file run it.
std::error_code makeExecutable(StringRef path);

} // namespace toy
