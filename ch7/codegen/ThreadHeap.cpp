// Translates a kernel's allocations and frees.
#include "ch7/codegen/ThreadHeap.h"

#include "ch5/dialect/LoopOps.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/offload/Offload.h"

namespace toy {

static int64_t getSize(Value buffer) { return countWords(buffer.getType()); }

ThreadHeap::ThreadHeap(Function kernel) {
  for (auto [size, buffers] : countPeakBuffers(kernel.getBody()))
    pools[size].capacity = buffers;
}

ThreadHeap::Pool &ThreadHeap::getPool(Translator &t, Value buffer) {
  Pool &pool = pools[getSize(buffer)];
  if (pool.pointers)
    return pool;
  llvm::BasicBlock &entry = t.builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.begin());
  pool.liveCount = builder.CreateAlloca(builder.getInt64Ty());
  pool.pointers = builder.CreateAlloca(llvm::ArrayType::get(builder.getPtrTy(), pool.capacity));
  builder.CreateStore(builder.getInt64(0), pool.liveCount);
  for (int64_t i = 0; i < pool.capacity; ++i)
    builder.CreateStore(
        builder.CreateAlloca(llvm::ArrayType::get(builder.getDoubleTy(), getSize(buffer))),
        builder.CreateConstGEP1_64(builder.getPtrTy(), pool.pointers, i));
  return pool;
}

llvm::Value *ThreadHeap::allocate(Translator &t, Value buffer) {
  Pool &pool = getPool(t, buffer);
  llvm::IRBuilder<> &builder = t.builder;
  llvm::Value *live = builder.CreateLoad(builder.getInt64Ty(), pool.liveCount);
  builder.CreateStore(builder.CreateAdd(live, builder.getInt64(1)), pool.liveCount);
  return builder.CreateLoad(builder.getPtrTy(),
                            builder.CreateGEP(builder.getPtrTy(), pool.pointers, live));
}

llvm::Value *ThreadHeap::free(Translator &t, Value buffer) {
  Pool &pool = getPool(t, buffer);
  llvm::IRBuilder<> &builder = t.builder;
  llvm::Value *live = builder.CreateSub(builder.CreateLoad(builder.getInt64Ty(), pool.liveCount),
                                        builder.getInt64(1));
  builder.CreateStore(live, pool.liveCount);
  return builder.CreateStore(t.get(buffer),
                             builder.CreateGEP(builder.getPtrTy(), pool.pointers, live));
}

} // namespace toy
