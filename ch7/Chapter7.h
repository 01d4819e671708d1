// Chapter 7: host and device code, and the same program on a GPU.
#pragma once

#include "ch6/Chapter6.h"
#include "ch7/codegen/Ptx.h"
#include "ch7/offload/Offload.h"
#include "ch7/runtime/GpuRuntime.h"
#include "ch7/targets/Sides.h"

namespace toy {

class Chapter7 : public Chapter6 {
public:
  Chapter7();

  bool usesGpu() const { return target != "cpu" || actionName == "ptx"; }
  Pipeline getPipeline() override { return usesGpu() ? getGpuPipeline() : getCpuPipeline(); }
  Pipeline getCpuPipeline();
  Pipeline getGpuPipeline();

  std::optional<Entry> compile(Module &module, StringRef function,
                               ArrayRef<Type> argumentTypes) override;

  PtxOptions ptxOptions;
  /// What the GPU's pipeline last took out of a module.
  std::optional<DeviceModule> kernels;
  bool givesKernelsLineTables = false;

protected:
  int run() override;
  void printStatistics(raw_ostream &os) override;

private:
  Pass createCompileKernelsPass();
  void openGpu();
  LogicalResult printPtx(Module &module, raw_ostream &os);

  Targets targets;
  std::string target = "cpu";
  int64_t offloadThreshold = 32'768;
  size_t threadMemory = MaxThreadMemory;
  std::optional<GpuRuntime> gpu;
};

} // namespace toy
