// A real GPU, through the CUDA driver, which is opened only when it is asked for.
#include "ch7/offload/GpuOps.h"
#include "ch7/runtime/CudaApi.h"
#include "ch7/runtime/Device.h"

#include "llvm/Support/DynamicLibrary.h"

#include <array>
#include <bit>

namespace toy {
namespace {

[[noreturn]] void failWithoutGpu(const std::string &cause, const std::string &cure) {
  fail(cause + "; " + cure + ", or use --target=gpu-sim or --target=cpu");
}

cuda::Api openDriver() {
  std::string error;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1", &error);
  if (!library.isValid())
    failWithoutGpu("there is no CUDA driver (" + error + ")", "install the NVIDIA driver");
  cuda::Api api;
  auto find = [&]<typename Function>(Function &function, const char *symbol) {
    function = reinterpret_cast<Function>(library.getAddressOfSymbol(symbol));
    if (!function)
      failWithoutGpu(std::string("the CUDA driver is too old to have ") + symbol,
                     "update the NVIDIA driver");
  };
#define FIND(name, suffix, parameters) find(api.name, #name suffix);
  TOY_CUDA_FUNCTIONS(FIND)
#undef FIND
  return api;
}

class CudaDevice final : public Device {
public:
  explicit CudaDevice(PtxOptions options);
  ~CudaDevice() override { api.cuDevicePrimaryCtxRelease(device); }

  size_t getThreadMemory() const override { return threadMemory; }
  void makeCurrent() override { check(api.cuCtxSetCurrent(context), "entering the context"); }
  LoadedKernels load(DeviceModule &kernels) override;
  DevicePointer allocate(size_t bytes) override;
  void free(DevicePointer memory) override { check(api.cuMemFree(memory), "freeing memory"); }
  void copyToDevice(DevicePointer to, const void *from, size_t bytes) override {
    check(api.cuMemcpyHtoD(to, from, bytes), "copying to the GPU");
  }
  void copyToHost(void *to, DevicePointer from, size_t bytes) override {
    check(api.cuMemcpyDtoH(to, from, bytes), "copying from the GPU");
  }
  void launch(const KernelInfo &kernel, llvm::MutableArrayRef<uint64_t> arguments) override;
  void synchronize() override { check(api.cuCtxSynchronize(), "running a kernel"); }

private:
  void initialize();
  void check(cuda::Result result, StringRef activity, StringRef log = "") const;
  int getAttribute(int attribute) const;

  cuda::Api api = openDriver();
  PtxOptions options;
  int device = 0;
  size_t threadMemory = 0;
  cuda::Handle context = nullptr;
};

void CudaDevice::check(cuda::Result result, StringRef activity, StringRef log) const {
  if (result == cuda::Success)
    return;
  if (result == cuda::ErrorOutOfMemory)
    fail("out of device memory while " + activity.str() +
         "; stop other programs on the GPU, or use --target=cpu");
  const char *reason = nullptr;
  api.cuGetErrorString(result, &reason);
  StringRef advice = llvm::is_contained(cuda::SpoilingErrors, result)
                         ? "; this process cannot use the GPU again, so restart toyc"
                         : "";
  fail(("CUDA failed while " + activity + ": " + (reason ? reason : "unknown error") + " (" +
        Twine(result) + ")" + advice + (log.empty() ? "" : "\n") + log.rtrim())
           .str());
}

int CudaDevice::getAttribute(int attribute) const {
  int value = 0;
  check(api.cuDeviceGetAttribute(&value, attribute, device), "asking about the GPU");
  return value;
}

void CudaDevice::initialize() {
  cuda::Result result = api.cuInit(0);
  if (result == cuda::ErrorStubLibrary)
    failWithoutGpu("libcuda.so.1 is the toolkit's stub, not a CUDA driver",
                   "install the NVIDIA driver");
  if (result == cuda::ErrorNoDevice)
    failWithoutGpu("the CUDA driver finds no device", "check nvidia-smi and CUDA_VISIBLE_DEVICES");
  check(result, "starting the driver");

  constexpr int OldestVersion = 11080;
  int version = 0;
  check(api.cuDriverGetVersion(&version), "asking for the driver's version");
  if (version < OldestVersion)
    failWithoutGpu("the CUDA driver is too old: it is for CUDA " + std::to_string(version / 1000) +
                       "." + std::to_string(version % 1000 / 10) + ", and 11.8 is needed",
                   "update the NVIDIA driver");
}

CudaDevice::CudaDevice(PtxOptions ptxOptions) : options(std::move(ptxOptions)) {
  initialize();
  check(api.cuDeviceGet(&device, 0), "opening the GPU");
  if (options.arch.empty())
    options.arch = chooseGpuArch(getAttribute(cuda::AttributeComputeCapabilityMajor),
                                 getAttribute(cuda::AttributeComputeCapabilityMinor));
  check(api.cuDevicePrimaryCtxRetain(&context, device), "creating a context");
  makeCurrent();

  // The driver reserves a kernel's frame for every thread that could be resident, whatever the
  // grid. That may take half of the free memory, which leaves the other half for tensors.
  size_t freeBytes = 0;
  size_t allBytes = 0;
  check(api.cuMemGetInfo(&freeBytes, &allBytes), "asking about the GPU");
  size_t residents = size_t(getAttribute(cuda::AttributeMultiprocessorCount)) *
                     getAttribute(cuda::AttributeMaxThreadsPerMultiprocessor);
  threadMemory = std::min(MaxThreadMemory, freeBytes / 2 / std::max<size_t>(residents, 1));
}

LoadedKernels CudaDevice::load(DeviceModule &kernels) {
  if (kernels.program.kernels.empty())
    return {};

  std::string ptx = emitPtx(kernels, options);
  cuda::Handle module = nullptr;
  std::array<char, 4096> log{};
  std::array<int, 2> keys = {cuda::JitErrorLogBuffer, cuda::JitErrorLogBufferSize};
  std::array<void *, 2> values = {log.data(), std::bit_cast<void *>(log.size() - 1)};
  cuda::Result result =
      api.cuModuleLoadDataEx(&module, ptx.c_str(), keys.size(), keys.data(), values.data());
  if (result == cuda::ErrorUnsupportedPtxVersion)
    failWithoutGpu("the CUDA driver is too old for the PTX of " + options.arch,
                   "update the NVIDIA driver or pass --gpu-arch=sm_75");
  check(result, "compiling PTX for " + options.arch, log.data());
  auto unload = [this](cuda::Handle code) {
    api.cuCtxSetCurrent(context);
    api.cuModuleUnload(code);
  };
  LoadedKernels loaded{.program = std::move(kernels.program), .code = {module, unload}};
  for (auto &[name, kernel] : loaded.program.kernels)
    check(api.cuModuleGetFunction(&kernel.function, module, name.str().c_str()),
          "finding a kernel");
  return loaded;
}

DevicePointer CudaDevice::allocate(size_t bytes) {
  cuda::Pointer memory = 0;
  cuda::Result result = api.cuMemAlloc(&memory, bytes);
  if (result == cuda::ErrorOutOfMemory)
    return 0;
  check(result, "allocating memory");
  return memory;
}

void CudaDevice::launch(const KernelInfo &kernel, llvm::MutableArrayRef<uint64_t> arguments) {
  SmallVector<void *, 16> addresses(llvm::make_pointer_range(arguments));
  check(api.cuLaunchKernel(kernel.function, kernel.blocks, 1, 1, gpu::BlockSize, 1, 1,
                           kernel.sharedBytes, /*stream=*/nullptr, addresses.data(), nullptr),
        "launching a kernel");
}

} // namespace

std::unique_ptr<Device> openCudaDevice(PtxOptions options) {
  return std::make_unique<CudaDevice>(std::move(options));
}

} // namespace toy
