// Chapter 7's part of --explore: the kernels, as PTX. No device is opened.
#include "ch4/explore/Recorder.h"
#include "ch4/inspect/Snapshots.h"
#include "ch6/codegen/Listings.h"
#include "ch7/Chapter7.h"

namespace toy {

/// Without libdevice there may be no PTX, but the program is not at fault.
static void addPtx(DeviceModule &kernels, const PtxOptions &options, explore::Page &page) {
  if (kernels.program.kernels.empty()) {
    page.notes.emplace_back("No PTX: nothing here was offloaded. --remarks says why, and "
                            "--offload-above=0 offloads even small work.");
    return;
  }
  try {
    page.stages.push_back({"PTX", "The kernels, as assembly for NVIDIA GPUs.", "asm",
                           listAssembly(emitPtx(kernels, options), page)});
  } catch (const ProgramError &error) {
    page.notes.push_back(std::string("No PTX: ") + error.what() + ".");
  }
}

LogicalResult Chapter7::addModuleStages(Module &module, explore::Page &page) {
  llvm::SaveAndRestore pipeline(passes);
  if (findPass("compile-kernels") != passes.end()) {
    std::optional<DeviceModule> kernels;
    findPass("compile-kernels")->run = [&](Module &host) {
      kernels.emplace(extractKernels(host, &sources));
    };
    if (failed(Chapter6::addModuleStages(module, page)))
      return failure();
    if (kernels)
      addPtx(*kernels, ptxOptions, page);
    return success();
  }

  // The target is the CPU. A copy goes the GPU's way, as for -emit=ptx, and its passes go unshown.
  std::unique_ptr<Module> copy = copyModule(module);
  if (failed(Chapter6::addModuleStages(module, page)))
    return failure();
  useGpuPasses();
  passes.erase(findPass("compile-kernels"), passes.end());
  TwinRecorder twins(context, page);
  PassManager unwatched(diagnostics, times);
  unwatched.options.optimizes = passManager.options.optimizes;
  unwatched.options.disabled = passManager.options.disabled;
  if (failed(unwatched.run(passes, *copy)))
    return failure();
  DeviceModule kernels = extractKernels(*copy, &sources);
  addPtx(kernels, ptxOptions, page);
  return success();
}

} // namespace toy
