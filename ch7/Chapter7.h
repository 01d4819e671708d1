// Chapter 7: host and device code, and the same program on a GPU.
#pragma once

#include "ch6/Chapter6.h"
#include "ch7/runtime/GpuRuntime.h"
#include "ch7/targets/Targets.h"

namespace toy {

class Chapter7 : public Chapter6 {
public:
  Chapter7();

protected:
  int run() override;
  LogicalResult addModuleStages(Module &module, explore::Page &page) override;
  void printStatistics(raw_ostream &os) override;

private:
  void useGpuPasses();
  GpuRuntime *openGpu();
  void loadKernels(Module &module);
  LogicalResult printPtx(Module &module, raw_ostream &os);

  Targets targets;
  std::string target = "cpu";
  int64_t offloadThreshold = 32'768;
  PtxOptions ptxOptions;
  std::optional<GpuRuntime> gpu;
};

} // namespace toy
