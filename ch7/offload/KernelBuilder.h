// Schedules one nest for a GPU. Where the CPU's schedule has loops, this one has threads: it builds
// what a single thread does, and says how many blocks of them there are.
#pragma once

#include "ch5/schedule/Scheduler.h"
#include "ch7/offload/GpuOps.h"

namespace toy {

class KernelBuilder : public Scheduler {
public:
  explicit KernelBuilder(Function kernel);

  Value getThread() { return createValue(gpu::ThreadId, {}, indexType); }
  /// Sets the number of blocks, and gives this block's place in a grid of that shape.
  Values getBlock(ArrayRef<int64_t> grid);
  /// Has one thread for each of `count` items.
  void forEachThread(int64_t count, function_ref<void(Value)> buildBody);

  Value allocateShared(ArrayRef<int64_t> shape);
  void barrier() { create(gpu::Barrier); }

  /// The last block along an axis may hang over the edge.
  void ifInside(ArrayRef<Value> indices, ArrayRef<int64_t> sizes, function_ref<void()> buildBody);

private:
  Function kernel;
  int64_t sharedElements = 0;
};

void buildUpdateKernel(KernelBuilder &k, Operation &nest);
void buildMatMulKernel(KernelBuilder &k, Operation &nest);

/// Its buffer has room for countReductionParts partial results for each true one.
void buildReduceKernel(KernelBuilder &k, Operation &nest);
int64_t countReductionResults(Operation &nest);
int64_t countReductionParts(Operation &nest);

} // namespace toy
