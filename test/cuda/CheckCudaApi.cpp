// Compares our declarations of the CUDA driver with those in cuda.h, and lists the differences.
#include "ch7/runtime/CudaApi.h"

#include <cstdio>
#include <cuda.h>
#include <string_view>
#include <type_traits>

namespace cuda = toy::cuda;
using cuda::Handle;
using cuda::Pointer;
using cuda::Result;

/// Our types are plainer than CUDA's: an int for any enum, and a void pointer for any handle.
template <typename Ours, typename Theirs> static constexpr bool isPassedAlike() {
  if constexpr (std::is_same_v<Ours, cuda::Handle>)
    return std::is_pointer_v<Theirs>;
  else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>)
    return isPassedAlike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  else if constexpr (std::is_enum_v<Theirs>)
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  else
    return std::is_same_v<Ours, Theirs>;
}

template <typename... Ours, typename... Theirs>
static constexpr bool areCalledAlike(cuda::Result (*)(Ours...), CUresult (*)(Theirs...)) {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs))
    return (isPassedAlike<Ours, Theirs>() && ...);
  return false;
}

static int differences = 0;

static void expect(bool isSame, const char *what) {
  std::printf("%s: %s\n", isSame ? "same" : "DIFFERENT", what);
  differences += isSame ? 0 : 1;
}

// cuda.h renames some functions with macros. Only the inner macro here sees the new name.
#define EXPANDED_NAME(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are part of a type.
#define CHECK_FUNCTION(name, suffix, parameters)                                                   \
  expect(areCalledAlike(std::add_pointer_t<cuda::Result parameters>(), decltype (&(name))()),      \
         #name);                                                                                   \
  expect(std::string_view(#name suffix) == EXPANDED_NAME(name), "the symbol of " #name);
// NOLINTEND(bugprone-macro-parentheses)
#define CHECK_CONSTANT(ours, theirs) expect(cuda::ours == int(theirs), #theirs)

int main() {
  TOY_CUDA_FUNCTIONS(CHECK_FUNCTION)
  CHECK_CONSTANT(Success, CUDA_SUCCESS);
  CHECK_CONSTANT(ErrorOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
  CHECK_CONSTANT(ErrorStubLibrary, CUDA_ERROR_STUB_LIBRARY);
  CHECK_CONSTANT(ErrorNoDevice, CUDA_ERROR_NO_DEVICE);
  CHECK_CONSTANT(ErrorUnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  CHECK_CONSTANT(SpoilingErrors[1], CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK_CONSTANT(SpoilingErrors[2], CUDA_ERROR_LAUNCH_TIMEOUT);
  CHECK_CONSTANT(SpoilingErrors[8], CUDA_ERROR_LAUNCH_FAILED);
  CHECK_CONSTANT(AttributeMultiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  CHECK_CONSTANT(AttributeMaxThreadsPerMultiprocessor,
                 CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  CHECK_CONSTANT(AttributeComputeCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  CHECK_CONSTANT(AttributeComputeCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  CHECK_CONSTANT(JitErrorLogBuffer, CU_JIT_ERROR_LOG_BUFFER);
  CHECK_CONSTANT(JitErrorLogBufferSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  return differences;
}
