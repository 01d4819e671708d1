// GpuRuntime as compiled code sees it, by the conventions of ch6/runtime/Exports.h.
#include "ch6/runtime/Exports.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/runtime/GpuRuntime.h"
#include "common/runtime/Allocator.h"

#include <bit>

namespace toy {

static GpuRuntime *current = nullptr;

void setRuntimeOfGpuExports(GpuRuntime *runtime) { current = runtime; }

/// Calls a method of GpuRuntime with the buffer, and then any further arguments.
template <auto Method, auto... Arguments>
static void withBuffer(int64_t site, double *elements, const int64_t *sizes, int64_t rank) {
  GpuRuntime::Buffer buffer(elements, countElements({sizes, size_t(rank)}));
  runtime::at(site, [&] { (current->*Method)(buffer, Arguments...); });
}

static void passNumber(int64_t, double number) {
  current->passWord(std::bit_cast<uint64_t>(number));
}
static void passIndex(int64_t, int64_t index) { current->passWord(index); }

static void launch(int64_t site, const char *name, int64_t length) {
  runtime::at(site, [&] { current->launch({name, size_t(length)}); });
}

static void finish(int64_t site) {
  assert(current->countLiveTwins() <= runtime::Ledger::current->size() && "device memory leaks");
  runtime::at(site, [] { current->finish(); });
}

std::vector<Export> getGpuExports() {
  return {{calls::GpuAllocated, &withBuffer<&GpuRuntime::noteAllocated>},
          {calls::GpuFreeing, &withBuffer<&GpuRuntime::noteFreeing>},
          {calls::GpuHostReads, &withBuffer<&GpuRuntime::prepareForHost, false>},
          {calls::GpuHostWrites, &withBuffer<&GpuRuntime::prepareForHost, true>},
          {calls::GpuPassInput, &withBuffer<&GpuRuntime::passBuffer, false>},
          {calls::GpuPassOutput, &withBuffer<&GpuRuntime::passBuffer, true>},
          {calls::GpuPassNumber, passNumber},
          {calls::GpuPassIndex, passIndex},
          {calls::GpuLaunch, launch},
          {calls::GpuFinish, finish}};
}

} // namespace toy
