// Exercise: fuse a producer that is read through a reshape.
//
// In reshape(exp(x), 6, 4) + 1, chapter 5 keeps exp(x) as a tensor. The reshape reads it with a
// nest.extract_flat, at one row-major position, and the producer's region wants an index for each
// axis. Write the pass that closes this gap. It must never compute an element twice.
//
// Fuser::tryToFuse, in ch5/passes/Fuse.cpp, is the model. LoopBuilder::delinearize will help, and
// so will ch5/passes/Accesses.h.
#include "docs/exercises/Exercise.h"

#include "ch4/cloning/Cloning.h"
#include "ch5/Chapter5.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch5/tools/Tools5.h"

using namespace toy;

/// `read` is a nest.extract_flat in the region of `consumer`, and `producer` is the nest
/// that it reads. The two nests are in the same block.
static void tryToFuse([[maybe_unused]] LoopBuilder &builder, [[maybe_unused]] Operation &producer,
                      [[maybe_unused]] Operation &consumer, [[maybe_unused]] Operation &read) {
  // Your code goes here.
}

static void fuseReshapes(Function function) {
  LoopBuilder builder(function);
  function.walk([&](Operation &consumer) {
    if (!isNest(consumer))
      return;
    for (Operation *read : getReads(consumer.getBody())) {
      Operation *producer = getDefiningOp(read->getOperand(0), nest::Compute);
      if (read->is(nest::ExtractFlat) && producer && producer->getBlock() == consumer.getBlock() &&
          !Nest(*producer).isReduction() && !Nest(*producer).getDestination())
        tryToFuse(builder, *producer, consumer, *read);
    }
  });
}

namespace {

class Exercise : public Chapter5 {
public:
  Pipeline getPipeline() override {
    Pass added{"fuse-reshapes", Pass::Optimization, "Fuses reads through a reshape",
               onEachFunction(fuseReshapes)};
    return insertBefore("reuse-inputs", added, Chapter5::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools5>(argc, argv); }
