// What -g adds: DWARF that leads from each instruction back to a line of the source. Every
// operation has kept its location through all the passes, so this only has to write them down.
#pragma once

#include "common/Source.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/DIBuilder.h"

namespace toy {

class DebugInfo {
public:
  DebugInfo(llvm::Module &module, const SourceManager &sources);

  /// A function has to be described before anything in it can be located.
  void describe(llvm::Function &function, Location loc);
  llvm::DILocation *locate(llvm::Function &function, Location loc);
  void finish() { builder.finalize(); }

private:
  llvm::DIFile *getFile(const SourcePosition &position);

  const SourceManager &sources;
  llvm::DIBuilder builder;
  llvm::SmallString<128> directory;
};

} // namespace toy
