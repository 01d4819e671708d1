// Schedules one nest for a GPU. Where the CPU's schedule has loops, this one has threads: it builds
// what a single thread does, and says how many blocks of them there are.
#pragma once

#include "ch5/schedule/BoxBuilder.h"
#include "ch7/offload/GpuOps.h"

namespace toy {

class KernelBuilder : public BoxBuilder {
public:
  explicit KernelBuilder(Function kernel);

  Value getThread() { return createValue(gpu::ThreadId, {}, indexType); }
  /// Sets the number of blocks, and gives this block's place in a grid of that shape.
  Values getBlock(ArrayRef<int64_t> grid);
  /// Has one thread for each of `count` items.
  void forEachThread(int64_t count, function_ref<void(Value)> buildBody);

  /// What a value of a nest's region is at these indices.
  Value buildAt(Nest nest, Value value, ArrayRef<Value> indices);

  Value allocateShared(ArrayRef<int64_t> shape, ElementType type);
  void barrier() { create(gpu::Barrier); }

  // What the words of a schedule mean on a GPU.
  void forEachWorker(Loop::Kind kind, int64_t count, function_ref<void(Value)> buildBody) override;
  Value allocateStage(Shape shape, ElementType type) override;
  void finishStages() override { barrier(); }

  /// The last block along an axis may hang over the edge.
  void ifInside(ArrayRef<Value> indices, ArrayRef<int64_t> sizes, function_ref<void()> buildBody);

private:
  Function kernel;
  int64_t sharedWords = 0;
};

/// The recipe for a nest that is no reduction.
Schedule chooseKernelSchedule(Nest nest);

// The threads of a reduction hand values to one another, which a schedule has no word for. So
// these two kernels are built by hand.
bool isWorthSlabs(Nest product);
void buildMatMulKernel(KernelBuilder &k, Nest nest);

/// Its buffer has room for countReductionParts partial results for each true one.
void buildReduceKernel(KernelBuilder &k, Nest nest);
int64_t countReductionParts(Nest nest);

} // namespace toy
