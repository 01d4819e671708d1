// Runs chapter 6's back end with LLVM's NVPTX target.
#include "ch7/codegen/Ptx.h"

#include "ch6/codegen/Backend.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace toy {

static const llvm::Triple &getTriple() {
  static const llvm::Triple Nvptx(DeviceTriple);
  return Nvptx;
}

static const llvm::Target &getNvptx() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(getTriple(), error);
}

bool isKnownGpuArch(StringRef arch) {
  std::unique_ptr<llvm::MCSubtargetInfo> info(
      getNvptx().createMCSubtargetInfo(getTriple(), "", ""));
  return info->isCPUStringValid(arch);
}

/// PTX for one architecture runs on every later one.
std::string chooseGpuArch(int major, int minor) {
  for (int number = 10 * major + minor; number > 0; --number)
    if (std::string arch = "sm_" + std::to_string(number); isKnownGpuArch(arch))
      return arch;
  return DefaultGpuArch.str();
}

std::string emitPtx(DeviceModule &device, const PtxOptions &options) {
  llvm::Module &module = *device.code;
  linkLibdevice(module, options.cudaPath);

  // Version 7.8 of PTX, from CUDA 11.8, covers everything up to sm_90. For a later architecture
  // LLVM picks the oldest version that has it.
  StringRef arch = options.arch.empty() ? StringRef(DefaultGpuArch) : options.arch;
  bool isCovered = arch.size() == DefaultGpuArch.size() && arch != "sm_88";
  Backend backend(std::unique_ptr<llvm::TargetMachine>(getNvptx().createTargetMachine(
      getTriple(), arch, isCovered ? "+ptx78" : "", {}, std::nullopt)));
  backend.configure(module);
  backend.optimize(module);
  return backend.emit(module, Backend::Output::Assembly, /*optimizes=*/true);
}

} // namespace toy
