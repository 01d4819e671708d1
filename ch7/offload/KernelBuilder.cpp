// Threads, blocks and shared memory.
#include "ch7/offload/KernelBuilder.h"

namespace toy {

KernelBuilder::KernelBuilder(Function kernel) : Scheduler(kernel), kernel(kernel) {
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

Value KernelBuilder::allocateShared(ArrayRef<int64_t> shape) {
  Value buffer = createValue(gpu::SharedMemory, {}, MemRefType::get(getContext(), shape),
                             {{attr::Offset, getIntegerAttr(sharedElements)}});
  sharedElements += countElements(shape);
  kernel.getAttrs().set(gpu::SharedBytesAttr,
                        getIntegerAttr(sharedElements * int64_t(sizeof(double))));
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
