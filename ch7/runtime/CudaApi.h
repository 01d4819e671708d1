// The part of the CUDA driver's API that we use, declared here so that building needs no CUDA.
// A test checks all of it against cuda.h.
#pragma once

#include <cstddef>

namespace toy::cuda {

using Result = int;
using Pointer = unsigned long long;
using Handle = void *; // A context, a module, a function or a stream.

constexpr Result Success = 0;
constexpr Result ErrorOutOfMemory = 2;
constexpr Result ErrorStubLibrary = 34;
constexpr Result ErrorNoDevice = 100;
constexpr Result ErrorUnsupportedPtxVersion = 222;

/// After one of these, every call fails until the process has been started again.
constexpr Result SpoilingErrors[] = {226, 700, 702, 714, 715, 716, 717, 718, 719, 721, 810, 911};

constexpr int AttributeMultiprocessorCount = 16;
constexpr int AttributeMaxThreadsPerMultiprocessor = 39;
constexpr int AttributeComputeCapabilityMajor = 75;
constexpr int AttributeComputeCapabilityMinor = 76;
constexpr int JitErrorLogBuffer = 5;
constexpr int JitErrorLogBufferSize = 6;

// X(name in cuda.h, suffix of its symbol, parameters). The symbols without `_v2` exist too, but
// they take 32-bit sizes.
#define TOY_CUDA_FUNCTIONS(X)                                                                      \
  X(cuInit, "", (unsigned))                                                                        \
  X(cuDriverGetVersion, "", (int *))                                                               \
  X(cuGetErrorString, "", (Result, const char **))                                                 \
  X(cuDeviceGet, "", (int *, int))                                                                 \
  X(cuDeviceGetAttribute, "", (int *, int, int))                                                   \
  X(cuDevicePrimaryCtxRetain, "", (Handle *, int))                                                 \
  X(cuDevicePrimaryCtxRelease, "_v2", (int))                                                       \
  X(cuCtxSetCurrent, "", (Handle))                                                                 \
  X(cuCtxSynchronize, "", ())                                                                      \
  X(cuModuleLoadDataEx, "", (Handle *, const void *, unsigned, int *, void **))                    \
  X(cuModuleUnload, "", (Handle))                                                                  \
  X(cuModuleGetFunction, "", (Handle *, Handle, const char *))                                     \
  X(cuMemGetInfo, "_v2", (size_t *, size_t *))                                                     \
  X(cuMemAlloc, "_v2", (Pointer *, size_t))                                                        \
  X(cuMemFree, "_v2", (Pointer))                                                                   \
  X(cuMemcpyHtoD, "_v2", (Pointer, const void *, size_t))                                          \
  X(cuMemcpyDtoH, "_v2", (void *, Pointer, size_t))                                                \
  X(cuLaunchKernel, "",                                                                            \
    (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,         \
     void **, void **))

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration.
#define DECLARE(name, suffix, parameters) Result(*name) parameters = nullptr;
  TOY_CUDA_FUNCTIONS(DECLARE)
#undef DECLARE
};

} // namespace toy::cuda
