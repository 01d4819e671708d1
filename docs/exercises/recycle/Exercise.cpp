// Bug hunt: this pass saves memory, and sometimes gives wrong numbers.
//
// It takes the place of reuse-inputs, and works after own-buffers. There it finds
//
//   %new = memref.alloc()
//   nest.compute_into at %new    which fills all of %new, and reads %old
//   memref.dealloc %old
//
// and has the nest write over %old instead. Find a program that it breaks, watch it with
// --check-passes and --print-after=recycle, and mend it. It must go on recycling where that is
// safe.
#include "docs/exercises/Exercise.h"

#include "ch5/Chapter5.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch5/tools/Tools5.h"

using namespace toy;

/// Whether the nest can write its result over `old`, which nothing needs afterwards.
static bool canRecycle(Operation &nest, Value old) {
  return old.allUses([&](OpOperand &use) {
    Operation &user = *use.getOwner();
    if (!nest.isAncestorOf(&user))
      return true;
    // Once an element has been read for the only time, its place is free.
    return user.is(memref::Load) && readsEachElementOnce(nest, user);
  });
}

static void tryToRecycle(Operation &nest, Rewriter &rewriter) {
  Value fresh = Nest(nest).getDestination();
  Operation *allocation = getDefiningOp(fresh, memref::Alloc);
  if (!allocation || allocation->getNext() != &nest ||
      getShapeOf(fresh.getType()) != ArrayRef(Nest(nest).getSizes()))
    return;
  for (Operation *free = nest.getNext(); free->is(memref::Dealloc); free = free->getNext()) {
    Value old = free->getOperand(0);
    if (old.getType() != fresh.getType() || !canRecycle(nest, old))
      continue;
    rewriter.setInsertionPoint(nest);
    rewriter.eraseOp(*free);
    rewriter.replaceOp(*allocation, old);
    rewriter.notifyApplied("recycle", nest.getLoc());
    return;
  }
}

static void recycle(Function function) {
  std::vector<Operation *> nests;
  function.walk([&](Operation &op) {
    if (op.is(nest::ComputeInto) && !Nest(op).isReduction())
      nests.push_back(&op);
  });
  Rewriter rewriter(function.getContext());
  for (Operation *nest : nests)
    tryToRecycle(*nest, rewriter);
}

namespace {

class Exercise : public Chapter5 {
public:
  Pipeline getPipeline() override {
    Pipeline passes = Chapter5::getPipeline();
    passes.erase(findPass(passes, "reuse-inputs"));
    Pass added{"recycle", Pass::Optimization,
               "Writes a result into a buffer that is about to be freed", onEachFunction(recycle)};
    return insertBefore("promote-to-stack", added, passes);
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools5>(argc, argv); }
