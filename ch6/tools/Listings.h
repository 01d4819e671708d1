// LLVM's texts for --explore. Debug information gives each line its location, and is then left out.
#pragma once

#include "common/tools/Page.h"

namespace llvm {
class Module;
} // namespace llvm

namespace toy {

explore::Listing listLLVM(const llvm::Module &module, explore::Page &page);

/// Without this, an instruction that has no location seems to have that of the one before it.
void markUnknownLocations();

/// For the host's assembly, and for PTX.
explore::Listing listAssembly(StringRef text, explore::Page &page);

} // namespace toy
