// A buffer on the stack costs nothing to allocate, and LLVM can keep a small one in registers.
#include "ch2/ir/CallGraph.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"

namespace toy {

constexpr int64_t MaxBuffer = 64; // In elements.

/// With a `?`, the most elements that it can have.
static int64_t getRoom(Operation &allocation) {
  Shape bounds(getShapeOf(allocation.getResult().getType()));
  llvm::erase(bounds, Dynamic);
  llvm::append_range(bounds, llvm::map_range(allocation.getOperands(), getUpperBound));
  return countElements(bounds);
}

/// A turn that ends by swapping the buffer that it was given for a new one can copy the new one
/// back instead. Then that need not outlive the turn.
static void keepCarriedBuffers(Operation &loop, Rewriter &rewriter) {
  Block &body = loop.getRegions().back().getBlock();
  Operation &yield = body.getTerminator();
  Values arguments = body.getArguments();
  for (auto [old, next] :
       llvm::zip(llvm::reverse(arguments), llvm::reverse(yield.getOpOperands()))) {
    Value fresh = next.get();
    if (!getDefiningOp(fresh, memref::Alloc) || isDynamic(fresh.getType()) ||
        countElements(getShapeOf(fresh.getType())) > MaxBuffer)
      continue;
    for (OpOperand *use : old.getUses())
      if (Operation &free = *use->getOwner();
          free.is(memref::Dealloc) && free.getBlock() == &body) {
        rewriter.setInsertionPoint(yield);
        rewriter.create(memref::Copy, {fresh, old});
        rewriter.setOperand(next, old);
        rewriter.setOperand(*use, fresh);
        rewriter.insert(&free);
      }
  }
}

static void promoteToStack(Function function, bool isRecursive) {
  // In elements. This keeps 10,000 frames of a recursive function within the stack.
  constexpr int64_t MaxFrame = 2048;
  // The heap is slow with sizes that keep changing, so those get more room, where there is any.
  constexpr int64_t MaxDynamicBuffer = 4096;
  constexpr int64_t MaxDynamicFrame = 32768;

  Rewriter rewriter(function.getContext());
  std::vector<Operation *> allocations;
  function.walk([&](Operation &op) {
    if (op.is(memref::Alloc))
      allocations.push_back(&op);
    else if (isSerialLoop(op))
      keepCarriedBuffers(op, rewriter);
  });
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
