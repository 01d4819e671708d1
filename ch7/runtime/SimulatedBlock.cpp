// The state here is global, not thread-local: the JIT can link to the one but not to the other.
#include "ch7/runtime/SimulatedBlock.h"

#include "ch7/offload/GpuOps.h"
#include "common/runtime/Error.h"

#include <array>
#include <cmath>
#include <ucontext.h>

namespace toy::sim {
namespace {

struct Fiber {
  ucontext_t context;
  std::array<char, size_t(64) << 10> stack;
};

int32_t currentThread = 0;
int32_t currentBlock = 0;
std::array<double, (size_t(48) << 10) / sizeof(double)> sharedMemory;

std::vector<Fiber> fibers;
ucontext_t scheduler;
function_ref<void()> fiberBody;
int64_t finishedFibers = 0;

void runFiber() {
  fiberBody();
  ++finishedFibers;
}

void resetFiber(Fiber &fiber) {
  getcontext(&fiber.context);
  fiber.context.uc_stack = {.ss_sp = fiber.stack.data(), .ss_size = fiber.stack.size()};
  fiber.context.uc_link = &scheduler;
  makecontext(&fiber.context, runFiber, 0);
}

void forEachThread(bool isReversed, function_ref<void()> run) {
  for (int32_t i = 0; i < gpu::BlockSize; ++i) {
    currentThread = isReversed ? int32_t(gpu::BlockSize) - 1 - i : i;
    run();
  }
}

} // namespace

int32_t getThreadId() { return currentThread; }
int32_t getBlockId() { return currentBlock; }
double *getSharedMemory() { return sharedMemory.data(); }
void waitAtBarrier(int32_t) { swapcontext(&fibers[currentThread].context, &scheduler); }

void runBlock(int32_t block, int64_t sharedBytes, bool isReversed, function_ref<void()> runThread) {
  currentBlock = block;
  if (sharedBytes == 0)
    return forEachThread(isReversed, runThread);
  if (sharedBytes > int64_t(sizeof(sharedMemory)))
    fail("internal error: a kernel asks for more shared memory than a GPU has");

  // A thread that reads before another has written gets a NaN, and not last time's right answer.
  sharedMemory.fill(NAN);
  fibers.resize(gpu::BlockSize);
  llvm::for_each(fibers, resetFiber);
  fiberBody = runThread;
  for (finishedFibers = 0; finishedFibers == 0;)
    forEachThread(isReversed, [] { swapcontext(&scheduler, &fibers[currentThread].context); });
  if (finishedFibers != gpu::BlockSize)
    fail("internal error: some threads of a block wait at a barrier that others never reach");
}

} // namespace toy::sim
