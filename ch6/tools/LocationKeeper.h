// LLVM drops the location of an instruction that it moves to another basic block, so that a
// debugger does not seem to jump about. The explorer wants to know where it came from all the same.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/LegacyPassManager.h"

namespace toy {

/// Runs the code generator's passes, and gives back the locations that they drop. The instructions
/// are the same as without it.
class LocationKeeper : public llvm::legacy::PassManager {
public:
  void add(llvm::Pass *pass) override;

  /// By the number of the function, and of the virtual register that the instruction defines.
  using Locations = llvm::DenseMap<std::pair<unsigned, unsigned>, llvm::DebugLoc>;

private:
  Locations locations;
};

} // namespace toy
