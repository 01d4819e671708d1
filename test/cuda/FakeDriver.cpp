// A stand-in for libcuda.so.1 that runs no kernel. It logs the calls that it gets, and goes wrong
// in the way that the environment variable FAKE_CUDA names.
#include "ch7/runtime/CudaApi.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

using namespace toy::cuda;

static bool isScenario(std::string_view name) {
  const char *scenario = std::getenv("FAKE_CUDA");
  return scenario && name == scenario;
}

static int theContext;
static thread_local Handle currentContext = nullptr;

/// The real driver, too, refuses nearly everything until a context is current.
static Result log(const char *call, size_t amount = 0) {
  constexpr Result InvalidContext = 201;
  std::fprintf(stderr, amount ? "driver: %s %zu\n" : "driver: %s\n", call, amount);
  return currentContext == &theContext ? Success : InvalidContext;
}

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): these are CUDA's symbols.
extern "C" {

Result cuInit(unsigned) {
  if (isScenario("stub"))
    return ErrorStubLibrary;
  return isScenario("no-device") ? ErrorNoDevice : Success;
}

Result cuDriverGetVersion(int *version) {
  *version = isScenario("old-driver") ? 11020 : 12040;
  return Success;
}

Result cuGetErrorString(Result, const char **text) {
  *text = "the driver's own words";
  return Success;
}

Result cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return Success;
}

Result cuDeviceGetAttribute(int *value, int attribute, int) {
  int major = isScenario("future-gpu") ? 25 : 9;
  *value = attribute == AttributeComputeCapabilityMajor ? major : 0;
  if (attribute == AttributeMultiprocessorCount)
    *value = 128;
  if (attribute == AttributeMaxThreadsPerMultiprocessor)
    *value = 1536;
  return Success;
}

Result cuDevicePrimaryCtxRetain(Handle *context, int) {
  *context = &theContext;
  return isScenario("full") ? ErrorOutOfMemory : Success;
}

Result cuDevicePrimaryCtxRelease_v2(int) { return log("release context"); }

Result cuCtxSetCurrent(Handle context) {
  currentContext = context;
  return Success;
}

Result cuCtxSynchronize() { return log("synchronize"); }

Result cuModuleLoadDataEx(Handle *module, const void *image, unsigned count, const int *keys,
                          void **values) {
  std::string_view ptx = static_cast<const char *>(image);
  std::string_view rest = ptx.substr(ptx.find(".target"));
  std::fprintf(stderr, "driver: load %s\n", std::string(rest.substr(0, rest.find('\n'))).c_str());
  *module = &theContext;
  if (isScenario("new-ptx"))
    return ErrorUnsupportedPtxVersion;
  if (!isScenario("bad-ptx"))
    return Success;

  constexpr std::string_view Log = "ptxas: line 7 is wrong\n";
  constexpr Result InvalidPtx = 218;
  for (unsigned i = 0; i < count; ++i)
    if (keys[i] == JitErrorLogBuffer)
      Log.copy(static_cast<char *>(values[i]), Log.size());
  return InvalidPtx;
}

Result cuModuleUnload(Handle) { return log("unload"); }

Result cuModuleGetFunction(Handle *function, Handle module, const char *) {
  *function = module;
  return Success;
}

Result cuMemGetInfo_v2(size_t *free, size_t *total) {
  *free = *total = size_t(isScenario("small-gpu") ? 24 : 240) << 30;
  return Success;
}

Result cuMemAlloc_v2(Pointer *memory, size_t bytes) {
  static Pointer next = 0x1000;
  *memory = next;
  next += bytes;
  return isScenario("no-memory") ? ErrorOutOfMemory : log("allocate", bytes);
}

Result cuMemFree_v2(Pointer) { return log("free"); }

Result cuMemcpyHtoD_v2(Pointer, const void *, size_t bytes) { return log("copy to device", bytes); }

Result cuMemcpyDtoH_v2(void *to, Pointer, size_t bytes) {
  std::memset(to, 0, bytes);
  return log("copy to host", bytes);
}

Result cuLaunchKernel(Handle function, unsigned blocks, unsigned, unsigned, unsigned threads,
                      unsigned, unsigned, unsigned, Handle, void **, void **) {
  constexpr Result LaunchFailed = 719;
  return !function || isScenario("fault") ? LaunchFailed
                                          : log("launch threads", size_t(blocks) * threads);
}
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
