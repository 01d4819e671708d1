// Two ways to remember a module as it is now: as a copy, and as text, which can be compared.
#pragma once

#include "ch2/ir/Function.h"
#include "common/LLVM.h"

#include <memory>

namespace toy {

std::unique_ptr<Module> copyModule(Module &module);

/// Of each function. Two modules that give the same are the same IR.
std::vector<std::string> getTexts(Module &module);

/// Marks lines with `-` and `+`, among a few that stayed. A long diff or line is cut short.
void printDiff(StringRef before, StringRef after, raw_ostream &os);

} // namespace toy
