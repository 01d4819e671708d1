// Tells the page of --explore the loops of each nest, and which places in the source it computes.
#include "ch5/schedule/Schedule.h"
#include "ch5/tools/Tools5.h"

namespace toy {

/// Cuts the schedule's text at each comma that is not in brackets.
static std::vector<std::string> listLoops(Nest nest) {
  Schedule schedule = getSchedule(nest);
  if (schedule.inner.empty())
    schedule.inner = getPlainLoops(nest);
  if (schedule == Schedule())
    return {};
  std::string text;
  llvm::raw_string_ostream(text) << schedule;

  std::vector<std::string> loops(1);
  int depth = 0;
  for (char c : text) {
    depth += int(c == '(') - int(c == ')');
    if (c == ',' && depth == 0)
      loops.emplace_back();
    else if (c != ' ' || !loops.back().empty())
      loops.back() += c;
  }
  return loops;
}

void ScheduleRecorder::notifyChosen(StringRef rule, Operation &op, const Twine &, Operation *root) {
  if (rule != "schedule")
    return;
  std::vector<Location> places;
  DenseSet<const char *> seen;
  op.walk([&](Operation &inner) {
    if (seen.insert(inner.getLoc().getPointer()).second)
      places.push_back(inner.getLoc());
  });
  page.schedules.push_back(
      {describeAxes(op), listLoops(op), places, root == &op ? Location() : root->getLoc()});
}

} // namespace toy
