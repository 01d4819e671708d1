// Start here. Chapter 7 adds the rules of targets to the front of the pipeline, and for a GPU it
// branches off just before chapter 5's scheduler:
//
//   split-sides, specialize, check-device-code, ..., inline-kernels, lower, fuse, own-buffers
//     cpu:  parallelize-launches, schedule, ...
//     gpu:  offload --+--> host code: schedule, ... as in chapter 6, with calls to GpuRuntime
//                     +--> kernels: DeviceModule --+--> PTX --> CUDA driver
//                                                  +--> Simulator
#include "ch7/Chapter7.h"

#include "ch4/passes/Passes.h"
#include "ch4/specialize/Specializer.h"
#include "ch5/passes/Passes.h"
#include "ch7/offload/Offload.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"

namespace toy {

Chapter7::Chapter7() {
  chapter = 7;
  language.targets = &targets;
  addOps({&ops::Launch, &ops::Thread});
  addGridLowering(loweringRules);
  derivatives[&ops::Launch] = {.refusal = "launches a kernel, and no gradient passes through that"};
  derivatives[&ops::Thread] = {};
  llvm::append_range(exports, getGpuExports());

  commandLine.addChoice("--target", target, {"cpu", "gpu", "gpu-sim"},
                        "Where kernels and large tensor operations run; by default, cpu");
  commandLine.addNumber("--offload-above", offloadThreshold, 0, INT64_MAX,
                        "Run an operation on the GPU if it has more than N elements or terms");
  commandLine.addText("--gpu-arch", "sm_NN", ptxOptions.arch,
                      "The GPU to write PTX for; by default the one at hand, or sm_75");
  commandLine.addText("--cuda-path", "DIR", ptxOptions.cudaPath,
                      "The CUDA toolkit to take libdevice from");
  addModuleAction("ptx", "The kernels, as assembly for NVIDIA GPUs",
                  std::bind_front(&Chapter7::printPtx, this));
  showCommands.push_back(
      {"ptx", "Show the kernels as PTX", std::bind_front(&Chapter7::printPtx, this)});
}

Pipeline Chapter7::getCpuPipeline() {
  return {
      createSplitSidesPass(diagnostics),
      createSpecializePass(diagnostics, specializedCount),
      createCheckDeviceCodePass(diagnostics),
      createRemoveEarlyReturnsPass(),
      createGradPass(derivatives, diagnostics),
      createInlinePass(inlinedCount),
      createCanonicalizePass(),
      createCSEPass(),
      createInlineKernelsPass(),
      createLowerPass(loweringRules),
      createFusePass(),
      createReuseInputsPass(),
      createOwnBuffersPass(),
      createPassViewsPass(),
      createPromoteToStackPass(),
      createParallelizeLaunchesPass(),
      createVersionLoopsPass(),
      createPackProductsPass(machine),
      createJamRowsPass(machine),
      createTilePass(machine),
      createVectorizePass(machine),
      createFuseRowsPass(machine),
      createInterleaveRowsPass(machine),
      createParallelizePass(),
      createSchedulePass(),
      createOutlinePass(),
  };
}

static Pass makeRequired(Pass pass) {
  pass.role = Pass::Required;
  return pass;
}

/// A thread has no room to copy a large slice, so fusion is a must. And no buffer goes on the
/// stack: the run-time library tracks each from its allocation to its free.
Pipeline Chapter7::getGpuPipeline() {
  return {
      createSplitSidesPass(diagnostics),
      createSpecializePass(diagnostics, specializedCount),
      createCheckDeviceCodePass(diagnostics),
      createRemoveEarlyReturnsPass(),
      createGradPass(derivatives, diagnostics),
      createInlinePass(inlinedCount),
      createCanonicalizePass(),
      createCSEPass(),
      createInlineKernelsPass(),
      createLowerPass(loweringRules),
      makeRequired(createFusePass()),
      createReuseInputsPass(),
      createOwnBuffersPass(),
      createOffloadPass(offloadThreshold, threadMemory),
      createCompileKernelsPass(),
      createVersionLoopsPass(),
      createPackProductsPass(machine),
      createJamRowsPass(machine),
      createTilePass(machine),
      createVectorizePass(machine),
      createFuseRowsPass(machine),
      createInterleaveRowsPass(machine),
      createParallelizePass(),
      createSchedulePass(),
      createOutlinePass(),
  };
}

Pass Chapter7::createCompileKernelsPass() {
  return {"compile-kernels", Pass::Required,
          "Takes the kernels out of the module, as LLVM IR for the device",
          [this](Module &module) {
            kernels.emplace(extractKernels(module, givesKernelsLineTables ? &sources : nullptr));
          },
          Pass::Converts};
}

int Chapter7::run() {
  if (!ptxOptions.arch.empty() && !isKnownGpuArch(ptxOptions.arch))
    return commandLine.refuse("unknown GPU architecture '" + ptxOptions.arch +
                              "'; try sm_75 or sm_90");
  if (target != "cpu" && llvm::is_contained({"interp", "obj", "exe"}, actionName))
    return commandLine.refuse("-emit=" + actionName + " works only with --target=cpu");
  return Chapter6::run();
}

void Chapter7::openGpu() {
  if (!gpu)
    gpu.emplace(target == "gpu" ? openCudaDevice(ptxOptions) : createSimulator());
  threadMemory = gpu->getDevice().getThreadMemory();
  gpu->getDevice().makeCurrent();
}

std::optional<Entry> Chapter7::compile(Module &module, StringRef function,
                                       ArrayRef<Type> argumentTypes) {
  if (!usesGpu())
    return Chapter6::compile(module, function, argumentTypes);
  try {
    openGpu();
  } catch (const ProgramError &) {
    // A mistake in the program is better news than that there is no device.
    makeRoot(module.lookup(function), argumentTypes);
    if (failed(runToyPasses(module)))
      return std::nullopt;
    throw;
  }
  std::optional<Entry> entry = Chapter6::compile(module, function, argumentTypes);
  if (!entry || !gpu || !kernels)
    return std::nullopt;
  auto loaded = std::make_shared<const LoadedKernels>(
      times.measure("load-kernels", [&] { return gpu->getDevice().load(*kernels); }));
  entry->launcher = [&gpu = *gpu, loaded](function_ref<void()> run) { runOnGpu(gpu, loaded, run); };
  return entry;
}

LogicalResult Chapter7::printPtx(Module &module, raw_ostream &os) {
  if (failed(passManager.run(usesGpu() ? getPipeline() : getGpuPipeline(), module)) || !kernels)
    return failure();
  os << times.measure("ptx", [&] { return emitPtx(*kernels, ptxOptions); });
  return success();
}

void Chapter7::printStatistics(raw_ostream &os) {
  Chapter6::printStatistics(os);
  if (gpu)
    os << "kernel launches: " << gpu->statistics.launches << "\n"
       << "device allocations: " << gpu->statistics.allocations << "\n"
       << "bytes copied to the device: " << gpu->statistics.bytesToDevice << "\n"
       << "bytes copied to the host: " << gpu->statistics.bytesToHost << "\n";
}

} // namespace toy
