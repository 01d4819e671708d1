// The inputs of earlier sessions, in ~/.toy_history. Several REPLs may be adding to it at once.
#pragma once

#include "common/LLVM.h"

namespace toy {

constexpr int HistoryLength = 1000;

/// Empty if there is no home directory.
std::string findHistoryPath();

/// Saved at once, so that nothing is lost however the process ends.
void addToHistoryFile(const std::string &path, StringRef input);

} // namespace toy
