// Exercise: write a recipe that is kind to a cache.
//
// This compiler has one recipe, yours, and its interpreter sends each load and store through a
// model of a cache of 64 lines, with 8 elements in each (support/Cache.h). After a run it says how
// many accesses there were, and how many missed. The checks set limits on both.
//
// Make one recipe serve a transpose of any rank, sums and maxima down the columns, and the matrix
// product, at sizes that your steps do not divide. Start with the misses, which fall when a small
// box of points is finished before the next is begun. Then the accesses, which fall when the points
// of a tile share what they load. --print-after=cache-blocks shows the schedules that you chose.
#include "docs/exercises/Exercise.h"

#include "ch5/Chapter5.h"
#include "ch5/recipes/Recipe.h"
#include "ch5/tools/Tools5.h"

#include "docs/exercises/support/Cache.h"

using namespace toy;

/// Sets `schedule.inner` and gives a reason, or gives null to leave the nest its plain loops.
static const char *chooseLoops([[maybe_unused]] const Survey &s,
                               [[maybe_unused]] Schedule &schedule) {
  // Your code goes here. LoopList, in ch5/schedule/Schedule.h, builds a list of loops.
  return nullptr;
}

namespace {

class Exercise : public Chapter5 {
public:
  Exercise() {
    cache.watch(handlers);
    passManager.options.optimizes = true;
  }

  Pipeline getPipeline() override {
    Pipeline passes = Chapter5::getPipeline();
    passes.erase(findPass(passes, "pass-views"), findPass(passes, "schedule"));
    return insertBefore(
        "schedule", createRecipePass("cache-blocks", "Your recipe", chooseLoops, machine), passes);
  }

protected:
  void printReports() override {
    Chapter5::printReports();
    llvm::errs() << "accesses: " << cache.accesses << "\nmisses: " << cache.misses << "\n";
  }

private:
  Cache cache;
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools5>(argc, argv); }
