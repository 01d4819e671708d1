// Machine code is in SSA form until registers are allocated. So an instruction can be known by the
// register that it defines, wherever it has been moved to.
#include "ch6/tools/LocationKeeper.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"

namespace toy {
namespace {

/// Notes the locations that are there, and fills in the missing ones from its earlier notes.
class KeepLocations : public llvm::MachineFunctionPass {
public:
  explicit KeepLocations(LocationKeeper::Locations &locations)
      : MachineFunctionPass(id), locations(locations) {}

protected:
  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    for (llvm::MachineBasicBlock &block : function)
      for (llvm::MachineInstr &instruction : block)
        if (instruction.getNumExplicitDefs() > 0 && instruction.getOperand(0).getReg().isVirtual())
          keep(instruction,
               locations[{function.getFunctionNumber(), instruction.getOperand(0).getReg().id()}]);
    return true;
  }

private:
  /// Two places on one line merge into that line with no column, which is no expression's.
  static void keep(llvm::MachineInstr &instruction, llvm::DebugLoc &noted) {
    if (const llvm::DebugLoc &loc = instruction.getDebugLoc(); loc && loc.getCol() > 0)
      noted = loc;
    else if (noted)
      instruction.setDebugLoc(noted);
  }

  static inline char id = 0; // LLVM knows a pass by this address.
  LocationKeeper::Locations &locations;
};

} // namespace

/// Instructions are hoisted out of loops and sunk into branches between these two passes.
void LocationKeeper::add(llvm::Pass *pass) {
  const void *id = pass->getPassID();
  PassManager::add(pass);
  if (id == &llvm::FinalizeISelID || id == &llvm::MachineSinkingLegacyID)
    PassManager::add(new KeepLocations(locations));
}

} // namespace toy
