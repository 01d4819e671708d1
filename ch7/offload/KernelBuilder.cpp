// Threads, blocks and shared memory.
#include "ch7/offload/KernelBuilder.h"

#include "ch5/schedule/Tile.h"

namespace toy {

KernelBuilder::KernelBuilder(Function kernel) : BoxBuilder(kernel), kernel(kernel) {
  kernel.getAttrs().set(gpu::SharedBytesAttr, getIntegerAttr(0));
}

Values KernelBuilder::getBlock(ArrayRef<int64_t> grid) {
  kernel.getAttrs().set(gpu::BlocksAttr, getIntegerAttr(countElements(grid)));
  return delinearize(createValue(gpu::BlockId, {}, indexType), grid);
}

void KernelBuilder::forEachThread(int64_t count, function_ref<void(Value)> buildBody) {
  Value block = getBlock(llvm::divideCeilSigned(count, gpu::BlockSize)).front();
  Value item = add(multiply(block, gpu::BlockSize), getThread());
  ifInside(item, count, [&] { buildBody(item); });
}

Value KernelBuilder::buildAt(Nest nest, Value value, ArrayRef<Value> indices) {
  Box box(llvm::map_range(indices, [](Value index) { return Range{index}; }));
  return Tile(*this, nest, box, 0, StagedValues()).build(value, {Shape(indices.size(), 0)});
}

/// A schedule with threads but no blocks gets as many blocks as its threads fill.
void KernelBuilder::forEachWorker(Loop::Kind kind, int64_t count,
                                  function_ref<void(Value)> buildBody) {
  if (kind == Loop::Block)
    return buildBody(getBlock(count).front());
  if (!kernel.getAttrs().get(gpu::BlocksAttr))
    return forEachThread(count, buildBody);
  Value thread = getThread();
  if (count == gpu::BlockSize)
    return buildBody(thread);
  ifInside(thread, count, [&] { buildBody(thread); });
}

/// With one column to spare, the elements of a column lie in different banks.
Value KernelBuilder::allocateStage(Shape shape, ElementType type) {
  ++shape.back();
  return allocateShared(shape, type);
}

Value KernelBuilder::allocateShared(ArrayRef<int64_t> shape, ElementType type) {
  Value buffer = createValue(gpu::SharedMemory, {}, MemRefType::get(getContext(), shape, type),
                             {{attr::Offset, getIntegerAttr(sharedWords)}});
  sharedWords += countWords(buffer.getType());
  kernel.getAttrs().set(gpu::SharedBytesAttr,
                        getIntegerAttr(sharedWords * int64_t(sizeof(double))));
  return buffer;
}

void KernelBuilder::ifInside(ArrayRef<Value> indices, ArrayRef<int64_t> sizes,
                             function_ref<void()> buildBody) {
  if (indices.empty())
    return buildBody();
  buildIf(compare(Predicate::SLT, indices.front(), index(sizes.front())),
          [&] { ifInside(indices.drop_front(), sizes.drop_front(), buildBody); });
}

} // namespace toy
