// Remarks on how nests became loops: the schedule of each, and why its recipes chose that.
#include "ch5/schedule/Schedule.h"
#include "ch5/tools/Tools5.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

std::string describeAxes(Nest nest) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::ListSeparator comma;
  for (auto [axis, size] : llvm::enumerate(nest.getSizes()))
    os << comma << (nest.isReducing(axis) ? getName(nest.getCombiner()).str() + " " : "")
       << nameAxis(axis) << " < "
       << (getIntegerConstant(nest.getExtents()[axis]) ? formatSize(size) : "?");
  return text;
}

namespace {

class ScheduleRemarker : public Remarker {
public:
  using Remarker::Remarker;

  LogicalResult watchPass(const Pass &pass, Module &module, Run run) override {
    // So far, the only loops are those that the user wrote.
    if (pass.name == "parallelize")
      for (Function function : module.getFunctions())
        function.walk([&](Operation &op) {
          if (isSerialLoop(op) && !isInTask(op))
            remarks.add(op.getLoc(), Topic::Parallel,
                        "not made parallel: the turns of a loop run in order");
          else if (op.is(scf::Parallel))
            remarkOnTasks(op, getTripCount(op).value_or(1), {});
        });
    return run();
  }

  void notifyChosen(StringRef rule, Operation &op, const Twine &reason, Operation *root) override {
    if (rule == "schedule")
      remarkOnSchedule(op, *root);
    else if (llvm::is_contained({"pack-products", "jam-rows", "tile", "interleave-rows"}, rule))
      remarks.add(op.getLoc(), Topic::Schedule, reason, Nest(op).getSizes());
    else if (rule == "version-loops")
      remarks.add(op.getLoc(), Topic::Schedule, reason);
  }

  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "parallelize" && !isInTask(op))
      remarks.add(op.getLoc(), Topic::Parallel, "not made parallel: " + reason,
                  Nest(op).getSizes());
  }

private:
  static bool isInTask(Operation &op) {
    Operation *parent = op.getParentOp();
    return parent && (parent->is(scf::ExecuteRegion) || isInTask(*parent));
  }

  void remarkOnSchedule(Nest nest, Nest root) {
    Shape sizes = nest.getSizes();
    if (&*nest != &*root) {
      SourcePosition place = remarks.sources.getPosition(root->getLoc());
      remarks.add(nest->getLoc(), Topic::Schedule,
                  "computed box by box with the operation at " + Twine(place.line) + ":" +
                      Twine(place.column) + ", to stay in the cache",
                  sizes);
    }
    Schedule schedule = getSchedule(nest);
    if (schedule == Schedule())
      return;
    std::string text;
    llvm::raw_string_ostream(text) << describeAxes(nest) << ": " << schedule;
    remarks.add(nest->getLoc(), Topic::Schedule, "schedule for " + text);

    if (schedule.grain > 0)
      return remarks.add(nest->getLoc(), Topic::Parallel,
                         "made parallel whenever it has work enough");
    if (!nest.isStatic())
      return;
    int64_t tasks = 1;
    for (const Loop &loop : schedule.outer)
      tasks *=
          loop.kind == Loop::Parallel ? llvm::divideCeilSigned(sizes[loop.axis], loop.step) : 1;
    if (tasks > 1 && !isInTask(*nest))
      remarkOnTasks(*nest, tasks, sizes);
  }

  void remarkOnTasks(Operation &op, int64_t tasks, ArrayRef<int64_t> sizes) {
    remarks.add(op.getLoc(), Topic::Parallel, "made parallel, in " + Twine(tasks) + " tasks",
                sizes);
  }
};

} // namespace

std::unique_ptr<Remarker> createScheduleRemarker(Remarks &remarks) {
  return std::make_unique<ScheduleRemarker>(remarks);
}

} // namespace toy
