// Remarks on how nests became loops. Each schedule is one rewrite, which erases some nests and may
// build a parallel loop, so this collects both until the rewrite is done.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/schedule/Scheduler.h"
#include "ch5/tools/Tools5.h"

#include "llvm/ADT/StringSwitch.h"

namespace toy {
namespace {

bool isInParallelLoop(Operation &op) {
  Operation *parent = op.getParentOp();
  return parent && (parent->is(scf::Parallel) || isInParallelLoop(*parent));
}

StringRef describeSchedule(StringRef rule) {
  return llvm::StringSwitch<StringRef>(rule)
      .Case("fuse-rows", "shares a loop over rows with its neighbours, to stay in the cache")
      .Case("tile", "tiled, because it reads a matrix transposed")
      .Case("jam-rows", "takes several rows at once")
      .Case("pack-products", "its operands are packed, to stay in the cache")
      .Default("");
}

class ScheduleRemarker : public Remarker {
public:
  using Remarker::Remarker;

  LogicalResult watchPass(const Pass &pass, Module &module, Run run) override {
    nests.clear();
    if (pass.name != "parallelize")
      return run();
    hasWeighedNests = true;
    // So far, the only loops are those that the user wrote.
    for (Function function : module.getFunctions())
      function.walk([&](Operation &op) {
        if (isSerialLoop(op) && !isInParallelLoop(op))
          remarks.add(op.getLoc(), Topic::Parallel,
                      "not made parallel: the turns of a loop run in order");
      });
    return run();
  }

  void notifyErasing(Operation &op) override {
    if (hasWeighedNests && nest::isNest(op) && !isInParallelLoop(op))
      nests.push_back({op.getLoc(), nest::getSizes(op), getWantedTasks(op) > 1});
  }

  void notifyChosen(StringRef rule, Operation &op, const Twine &, Operation *) override {
    if (rule == "parallel")
      tasks = std::max(tasks, getTripCount(op).value_or(1));
  }

  void notifyApplied(StringRef rule, Location loc, Function) override {
    if (rule == "parallelize-launches")
      remarkOnTasks({loc, {}, true});
    for (const Nest &nest : std::exchange(nests, {})) {
      if (StringRef text = describeSchedule(rule); !text.empty())
        remarks.add(nest.loc, Topic::Schedule, text, nest.sizes);
      remarkOnTasks(nest);
    }
    tasks = 1;
  }

private:
  struct Nest {
    Location loc;
    Shape sizes;
    bool hasWorkEnough;
  };

  void remarkOnTasks(const Nest &nest) {
    if (tasks > 1)
      remarks.add(nest.loc, Topic::Parallel, "made parallel, in " + Twine(tasks) + " tasks",
                  nest.sizes);
    else
      remarks.add(nest.loc, Topic::Parallel,
                  nest.hasWorkEnough ? "not made parallel: it has no axis long enough to split"
                                     : "not made parallel: too little work to share",
                  nest.sizes);
  }

  bool hasWeighedNests = false;
  std::vector<Nest> nests;
  int64_t tasks = 1;
};

} // namespace

std::unique_ptr<Remarker> createScheduleRemarker(Remarks &remarks) {
  return std::make_unique<ScheduleRemarker>(remarks);
}

} // namespace toy
