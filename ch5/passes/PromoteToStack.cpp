// A buffer on the stack costs nothing to allocate, and LLVM can keep a small one in registers.
#include "ch2/ir/CallGraph.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"

namespace toy {

/// With a `?`, the most elements that it can have.
static int64_t getRoom(Operation &allocation) {
  Shape bounds(getShapeOf(allocation.getResult().getType()));
  llvm::erase(bounds, Dynamic);
  llvm::append_range(bounds, llvm::map_range(allocation.getOperands(), getUpperBound));
  return countElements(bounds);
}

static void promoteToStack(Function function, bool isRecursive) {
  // In elements. The second keeps 10,000 frames of a recursive function within the stack.
  constexpr int64_t MaxBuffer = 64;
  constexpr int64_t MaxFrame = 2048;
  // The heap is slow with sizes that keep changing, so those get more room, where there is any.
  constexpr int64_t MaxDynamicBuffer = 4096;
  constexpr int64_t MaxDynamicFrame = 32768;

  std::vector<Operation *> allocations;
  function.walk([&](Operation &op) {
    if (op.is(memref::Alloc))
      allocations.push_back(&op);
  });
  Rewriter rewriter(function.getContext());
  int64_t frameSize = 0;
  for (Operation *allocation : allocations) {
    Value buffer = allocation->getResult();
    int64_t size = getRoom(*allocation);
    bool hasRoom = isDynamic(buffer.getType()) && !isRecursive
                       ? size <= MaxDynamicBuffer && frameSize + size <= MaxDynamicFrame
                       : size <= MaxBuffer && frameSize + size <= MaxFrame;
    // Whoever takes a buffer over will free it, so that one has to come from the heap.
    if (!hasRoom || !buffer.allUses(std::not_fn(isConsumed)))
      continue;
    frameSize += size;
    for (OpOperand *use : buffer.getUses())
      if (use->getOwner()->is(memref::Dealloc))
        rewriter.eraseOp(*use->getOwner());
    rewriter.setInsertionPoint(*allocation);
    Operation &onStack =
        rewriter.create(memref::Alloca, allocation->getOperands(), buffer.getType());
    if (isDynamic(buffer.getType()))
      onStack.setAttr(attr::Room, rewriter.getIntegerAttr(size));
    rewriter.replaceOp(*allocation, onStack.getResults());
    rewriter.notifyApplied("promote-to-stack", rewriter.getLoc());
  }
}

Pass createPromoteToStackPass() {
  return {"promote-to-stack", Pass::Optimization, "Moves small buffers to the stack",
          [](Module &module) {
            CallGraph graph(module);
            for (Function function : module.getFunctions())
              promoteToStack(function, graph.isRecursive(function));
          }};
}

} // namespace toy
