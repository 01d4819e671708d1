// Exercise: unroll short loops, by cloning with a mapping.
//
// A `for` whose bounds are constants can be replaced by one copy of its body for each turn:
//
//   for i in range(2) { x = x * i; }   becomes   x = x * 0; x = x * 1;
//
// The pass that finds such loops is written. Write `unroll`. Look at a loop with -emit=mlir first,
// and at ch4/cloning/Cloning.h. `createScalar` makes a constant.
#include "docs/exercises/Exercise.h"

#include "ch2/dialect/Ops.h"
#include "ch4/Chapter4.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch4/tools/Tools4.h"

using namespace toy;

/// Replaces a toy.for that counts from `lower` up to, but not including, `upper`.
static void unroll(Operation &loop, [[maybe_unused]] int lower, [[maybe_unused]] int upper,
                   Rewriter &rewriter) {
  rewriter.setInsertionPoint(loop);
  // Your code goes here.
}

/// A bound comes through a toy.check_bound. That stays, so a bad bound is still an error.
static std::optional<int> getSmallBound(Value bound) {
  std::optional<double> value = getScalarConstant(bound.getDefiningOp()->getOperand(0));
  return value && std::abs(*value) <= 8 ? std::optional(int(*value)) : std::nullopt;
}

static void unrollShortLoops(Function function) {
  Rewriter rewriter(function.getContext());
  function.walk([&](Operation &op) {
    if (!op.is(ops::For))
      return;
    std::optional<int> lower = getSmallBound(op.getOperand(0));
    std::optional<int> upper = getSmallBound(op.getOperand(1));
    if (lower && upper)
      unroll(op, *lower, *upper, rewriter);
  });
}

namespace {

class Exercise : public Chapter4 {
public:
  Pipeline getPipeline() override {
    Pass added{"unroll", Pass::Optimization, "Unrolls short loops",
               onEachFunction(unrollShortLoops)};
    return insertBefore("canonicalize", added, Chapter4::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools4>(argc, argv); }
