// Exercise: search for the schedule of a matrix product, on a machine that you know nothing about.
//
// A recipe reasons from facts about the machine. An *autotuner* tries schedules, and keeps the
// cheapest. The checks run yours on machines that differ in their registers and their cache, and
// your function is told neither. All that it has is `measure`, which compiles the program with a
// schedule, runs it, and gives the cost: 1 for each load and store, and 20 more for each miss.
//
// A schedule that is not legal, has a vector loop, or has more points in its tile than there are
// registers costs `Refused`. You may measure 30 times, and there are thousands of schedules worth
// a look. Choose a few numbers that describe one, and improve them one at a time.
#include "docs/exercises/Exercise.h"

#include "ch4/tools/Snapshots.h"
#include "ch5/Chapter5.h"
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"
#include "ch5/tools/Tools5.h"

#include "docs/exercises/support/Cache.h"

using namespace toy;

constexpr int64_t MaxTrials = 30;
constexpr int64_t Refused = INT64_MAX;
using Measure = function_ref<int64_t(const Schedule &)>;

/// The axes of the nest.
constexpr unsigned Rows = 0, Shared = 1, Columns = 2;

static Schedule findSchedule(ArrayRef<int64_t> sizes, [[maybe_unused]] Measure measure) {
  // Your code goes here, in place of the three plain loops.
  LoopList list(sizes);
  for (unsigned axis : {Rows, Shared, Columns})
    list.cut(axis);
  return {.inner = list.loops};
}

// What follows is the machine. Your search must not look at it.

static int64_t getCost(const Cache &cache) { return cache.accesses + 20 * cache.misses; }

static Nest findProduct(Module &module) {
  for (Function function : module.getFunctions())
    for (Nest nest : function.isDeclaration() ? std::vector<Nest>() : getNests(function.getBody()))
      if (nest.getRank() == 3 && nest.isStatic() && getFactors(nest))
        return nest;
  fail("the program needs a product of two matrices of static sizes");
}

static void scheduleProduct(Module &module, const Schedule &schedule) {
  Rewriter rewriter(module.getContext());
  setSchedule(findProduct(module), schedule, rewriter);
}

namespace {

/// A trial prints nothing.
class Quiet : public Effects {
public:
  void printText(StringRef) override {}
  void printTensor(ArrayRef<double>, ArrayRef<int64_t>) override {}
  void endPrint() override {}
  void printConverted(StringRef, ArrayRef<double>) override {}
  void endPrintf() override {}
};

class Exercise : public Chapter5 {
public:
  Exercise() {
    commandLine.addNumber("--registers", registers, 1, 1024, "How many points a tile may have");
    commandLine.addNumber("--cache-lines", cache.capacity, 1, 4096, "The size of the cache");
  }

  Pipeline getPipeline() override {
    Pass added{"autotune", Pass::Required, "Searches for the schedule of the first product",
               [this](Module &module) { tune(module); }};
    return insertBefore("pack-products", added, Chapter5::getPipeline());
  }

protected:
  LogicalResult interpret(Module &module) override {
    cache.watch(handlers);
    LogicalResult result = Chapter5::interpret(module);
    llvm::errs() << "trials: " << trials << "\ncost: " << getCost(cache) << "\n";
    return result;
  }

private:
  bool fits(Nest nest, const Schedule &schedule) const {
    if (findFault(nest, schedule))
      return false;
    Shape tile = nest.getSizes();
    for (const Loop &loop : llvm::concat<const Loop>(schedule.outer, schedule.inner)) {
      if (loop.kind != Loop::Serial && loop.kind != Loop::Unrolled)
        return false;
      if (!loop.isInTile())
        tile[loop.axis] = std::min(tile[loop.axis], loop.step);
    }
    return schedule.inner.empty() || countElements(tile) <= registers;
  }

  int64_t runTrial(Module &module, const Schedule &schedule) {
    if (++trials > MaxTrials)
      fail("the search has used up its " + std::to_string(MaxTrials) + " trials");
    if (!fits(findProduct(module), schedule))
      return Refused;
    std::unique_ptr<Module> copy = copyModule(module);
    scheduleProduct(*copy, schedule);
    createSchedulePass().run(*copy);
    createOutlinePass().run(*copy);
    Cache cold = cache;
    Handlers watched = handlers;
    cold.watch(watched);
    Quiet effects;
    if (failed(Interpreter(*copy, watched, effects).run(getMain(*copy), diagnostics)))
      fail("a trial has failed");
    return getCost(cold);
  }

  void tune(Module &module) {
    Schedule best = findSchedule(findProduct(module).getSizes(), [&](const Schedule &schedule) {
      return runTrial(module, schedule);
    });
    llvm::errs() << "schedule: " << best << "\n";
    if (!fits(findProduct(module), best))
      fail("the machine refuses that schedule");
    scheduleProduct(module, best);
  }

  Cache cache;
  int64_t registers = 16;
  int64_t trials = 0;
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools5>(argc, argv); }
