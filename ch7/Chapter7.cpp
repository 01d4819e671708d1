// Start here. Chapter 7 adds the rules of targets to the front of the pipeline, and for a GPU it
// branches off just before chapter 5's scheduler:
//
//   split-sides, specialize, check-device-code, ..., inline-kernels, lower, fuse, own-buffers
//     cpu:  parallelize-launches, schedule, ...
//     gpu:  offload --+--> host code: schedule, ... as in chapter 6, with calls to GpuRuntime
//                     +--> kernels: DeviceModule --+--> PTX --> CUDA driver
//                                                  +--> Simulator
#include "ch7/Chapter7.h"

#include "ch7/inspect/Inspect.h"
#include "ch7/offload/Offload.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

Chapter7::Chapter7() {
  chapter = 7;
  language.targets = &targets;
  language.builtins["thread"] = {&ops::Thread};
  dialect.addOps({&ops::Launch, &ops::Thread});
  addKernelShapeModels(shapeModels);
  addGridLowering(loweringRules);
  addKernelHandlers(handlers);
  describeTargetPasses(inspector, offloadThreshold);
  llvm::append_range(exports, getGpuExports());

  insertPassBefore("specialize", {"split-sides", Pass::Required,
                                  [this](Module &module) { splitSides(module, diagnostics); }});
  insertPassBefore("remove-early-returns",
                   {"check-device-code", Pass::Required,
                    [this](Module &module) { checkDeviceCode(module, diagnostics); }});
  insertPassBefore("lower", {"inline-kernels", Pass::Required, inlineKernels});
  insertPassBefore("parallelize",
                   {"parallelize-launches", Pass::Required, onEachFunction(parallelizeLaunches)});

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
  addShowCommand("ptx", "Show the kernels as PTX", std::bind_front(&Chapter7::printPtx, this));
}

void Chapter7::useGpuPasses() {
  if (findPass("offload") != passes.end())
    return;
  // A thread has no room to copy a large slice, so fusion is a must. And the run-time library
  // tracks a buffer from its allocation to its free, which one on the stack does not have.
  findPass("fuse")->role = Pass::Required;
  passes.erase(findPass("promote-to-stack"));
  *findPass("parallelize-launches") = {"offload", Pass::Required, [this](Module &module) {
                                         GpuRuntime *runtime = openGpu();
                                         offload(module, offloadThreshold,
                                                 runtime ? runtime->getDevice().getThreadMemory()
                                                         : MaxThreadMemory);
                                       }};
  insertPassBefore("parallelize", {"compile-kernels", Pass::Required,
                                   std::bind_front(&Chapter7::loadKernels, this)});
}

int Chapter7::run() {
  if (!ptxOptions.arch.empty() && !isKnownGpuArch(ptxOptions.arch))
    return commandLine.refuse("unknown GPU architecture '" + ptxOptions.arch +
                              "'; try sm_75 or sm_90");
  if (target != "cpu" && llvm::is_contained({"interp", "obj", "exe"}, actionName))
    return commandLine.refuse("-emit=" + actionName + " works only with --target=cpu");
  if (target != "cpu" || actionName == "ptx")
    useGpuPasses();
  return Chapter6::run();
}

/// Null for a dump, which needs no device.
GpuRuntime *Chapter7::openGpu() {
  if (target == "cpu" || (actionName.empty() ? !pagePath.empty() : actionName != "jit"))
    return nullptr;
  if (!gpu)
    gpu.emplace(target == "gpu" ? openCudaDevice(ptxOptions) : createSimulator());
  setRuntimeOfGpuExports(&*gpu);
  return &*gpu;
}

void Chapter7::loadKernels(Module &module) {
  DeviceModule kernels = extractKernels(module);
  if (GpuRuntime *runtime = openGpu())
    runtime->load(kernels);
}

LogicalResult Chapter7::printPtx(Module &module, raw_ostream &os) {
  llvm::SaveAndRestore pipeline(passes); // A REPL goes on with its own target afterwards.
  useGpuPasses();
  passes.erase(findPass("compile-kernels"), passes.end());
  if (failed(runPasses(module)))
    return failure();
  DeviceModule kernels = extractKernels(module);
  os << times.measure("ptx", [&] { return emitPtx(kernels, ptxOptions); });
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
