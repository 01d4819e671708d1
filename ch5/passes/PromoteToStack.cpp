// A buffer on the stack costs nothing to allocate, and LLVM can keep a small one in registers.
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"

namespace toy {

static void promoteToStack(Function function) {
  // In elements. The second keeps 10,000 frames of a recursive function within the stack.
  constexpr int64_t MaxBuffer = 64;
  constexpr int64_t MaxFrame = 2048;

  std::vector<Operation *> allocations;
  function.walk([&](Operation &op) {
    if (op.is(memref::Alloc))
      allocations.push_back(&op);
  });
  Rewriter rewriter(function.getContext());
  int64_t frameSize = 0;
  for (Operation *allocation : allocations) {
    Value buffer = allocation->getResult();
    int64_t size = countElements(getShapeOf(buffer.getType()));
    // Whoever takes a buffer over will free it, so that one has to come from the heap.
    if (size > MaxBuffer || frameSize + size > MaxFrame || !buffer.allUses(std::not_fn(isConsumed)))
      continue;
    frameSize += size;
    for (OpOperand *use : buffer.getUses())
      if (use->getOwner()->is(memref::Dealloc))
        rewriter.eraseOp(*use->getOwner());
    rewriter.setInsertionPoint(*allocation);
    rewriter.replaceOp(*allocation, rewriter.createValue(memref::Alloca, {}, buffer.getType()));
    rewriter.notifyApplied("promote-to-stack", rewriter.getLoc());
  }
}

Pass createPromoteToStackPass() {
  return {"promote-to-stack", Pass::Optimization, "Moves small buffers to the stack",
          onEachFunction(promoteToStack)};
}

} // namespace toy
