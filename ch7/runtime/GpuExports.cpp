// GpuRuntime as compiled code sees it, by the conventions of ch6/runtime/Exports.h.
#include "ch6/runtime/Exports.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/runtime/GpuRuntime.h"
#include "common/runtime/Allocator.h"

#include "llvm/Support/SaveAndRestore.h"

#include <bit>
#include <mutex>

namespace toy {

static thread_local GpuRuntime *current = nullptr;

void runOnGpu(GpuRuntime &runtime, std::shared_ptr<const LoadedKernels> kernels,
              function_ref<void()> run) {
  if (current)
    fail("this thread has a call on the GPU under way already");
  static std::mutex mutex;
  std::scoped_lock turn(mutex);
  llvm::SaveAndRestore scope(current, &runtime);
  runtime.begin(std::move(kernels));
  run();
}

/// Calls a method of GpuRuntime with the buffer, and then any further arguments.
template <auto Method, auto... Arguments>
static auto withBuffer(int64_t site, char *elements, const int64_t *sizes, int64_t rank,
                       ElementType type) {
  GpuRuntime::Buffer buffer(elements,
                            runtime::Buffer{elements, {sizes, size_t(rank)}, type}.countBytes());
  return runtime::at(site, [&] { return (current->*Method)(buffer, Arguments...); });
}

static void passNumber(int64_t, double number) {
  current->passWord(std::bit_cast<uint64_t>(number));
}
static void passF32(int64_t, float number) { current->passWord(std::bit_cast<uint32_t>(number)); }

static void passIndex(int64_t, int64_t index) { current->passWord(index); }

static void launch(int64_t site, const char *name, int64_t length) {
  runtime::at(site, [&] { current->launch({name, size_t(length)}); });
}

static void finish(int64_t site) {
  assert(current->countLiveTwins() <= runtime::currentCall.ledger->size() && "device memory leaks");
  runtime::at(site, [] { current->finish(); });
}

std::vector<Export> getGpuExports() {
  return {{calls::GpuAllocated, &withBuffer<&GpuRuntime::noteAllocated>},
          {calls::GpuFreeing, &withBuffer<&GpuRuntime::noteFreeing>},
          {calls::GpuHostReads, &withBuffer<&GpuRuntime::prepareForHost, false>},
          {calls::GpuHostWrites, &withBuffer<&GpuRuntime::prepareForHost, true>},
          {calls::GpuIsAhead, &withBuffer<&GpuRuntime::isAhead>},
          {calls::GpuPassInput, &withBuffer<&GpuRuntime::passBuffer, false>},
          {calls::GpuPassOutput, &withBuffer<&GpuRuntime::passBuffer, true>},
          {calls::GpuPassNumber, passNumber},
          {calls::GpuPassF32, passF32},
          {calls::GpuPassIndex, passIndex},
          {calls::GpuLaunch, launch},
          {calls::GpuFinish, finish}};
}

} // namespace toy
