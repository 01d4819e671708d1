// From the device module to PTX, the assembly that the CUDA driver compiles for the GPU at hand.
#pragma once

#include "ch7/codegen/DeviceModule.h"

namespace toy {

constexpr StringLiteral DefaultGpuArch = "sm_75";

struct PtxOptions {
  std::string arch;     // `sm_90`. Empty means the GPU's own, or the default if there is none.
  std::string cudaPath; // Empty means the usual places.
};

bool isKnownGpuArch(StringRef arch);

/// The newest architecture that LLVM knows and that a GPU of this compute capability can run.
std::string chooseGpuArch(int major, int minor);

/// Throws a ProgramError if a kernel needs libdevice and that is missing.
std::string emitPtx(DeviceModule &device, const PtxOptions &options);

/// PTX has no f64 `exp`. NVIDIA's libdevice has it, and the other five, as LLVM bitcode.
void linkLibdevice(llvm::Module &module, StringRef cudaPath);

} // namespace toy
