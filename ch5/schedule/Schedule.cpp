// Prints schedules, keeps them in attributes, and gives the plain one.
#include "ch5/schedule/Schedule.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

static void print(raw_ostream &os, const Loop &loop) {
  constexpr StringLiteral Kinds[] = {"", "parallel ", "block ", "thread ", "unroll ", "vector "};
  os << Kinds[loop.kind] << nameAxis(loop.axis);
  if (loop.step > 1)
    os << " by " << loop.step;
}

raw_ostream &operator<<(raw_ostream &os, const Schedule &schedule) {
  llvm::ListSeparator comma;
  // A loop has nothing to do if one further out has taken the same step.
  DenseMap<unsigned, int64_t> steps;
  auto printIfItCuts = [&](const Loop &loop) {
    if (std::exchange(steps[loop.axis], loop.step) != loop.step)
      print(os << comma, loop);
  };
  llvm::for_each(schedule.outer, printIfItCuts);
  if (schedule.producers > 0)
    os << comma << "compute " << countOf(schedule.producers, "earlier nest");
  for (auto [depth, loop] : llvm::enumerate(schedule.inner)) {
    for (const Stage &stage : schedule.stages)
      if (stage.depth == depth)
        os << comma << "stage (" << Schedule{.inner = stage.loops} << ")";
    printIfItCuts(loop);
  }
  if (schedule.inner.empty())
    os << comma << "plain loops";
  if (schedule.prefetch)
    print(os << comma << "prefetch ", *schedule.prefetch);
  return os << (schedule.streams ? ", stream" : "");
}

namespace {
/// Its lists may own memory, so the uniquer will run its destructor.
struct ScheduleAttrStorage final : AttributeStorage {
  static constexpr StringLiteral Name = "ScheduleAttr";
  using Key = Schedule;
  ScheduleAttrStorage(Arena &, Key key) : schedule(std::move(key)) {}
  static llvm::hash_code hash(const Key &key) {
    llvm::hash_code hash = key.producers;
    for (const Loop &loop : llvm::concat<const Loop>(key.outer, key.inner))
      hash = llvm::hash_combine(hash, loop.axis, loop.step);
    return hash;
  }
  bool matches(const Key &key) const { return schedule == key; }
  void print(raw_ostream &os) const override { os << "<" << schedule << ">"; }

  Schedule schedule;
};

class ScheduleAttr : public ConcreteHandle<Attribute, ScheduleAttrStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  const Schedule &getValue() const { return self().schedule; }
};
} // namespace

constexpr AttrName<ScheduleAttr> ScheduleName = "schedule";

Schedule getSchedule(Nest nest) {
  return nest->getAttr(ScheduleName) ? nest->get(ScheduleName) : Schedule();
}

void setSchedule(Nest nest, const Schedule &schedule, Rewriter &rewriter) {
  ScheduleAttr attribute(rewriter.getContext().getUniquer().get<ScheduleAttrStorage>(schedule));
  rewriter.setAttr(*nest, ScheduleName, attribute);
}

Group getGroup(Nest root, unsigned producers) {
  Group group = {root};
  for (auto before = std::next(root->getReverseIterator());
       group.size() <= producers && before != root->getBlock()->rend() && isNest(*before); ++before)
    group.insert(group.begin(), *before);
  return group;
}

std::vector<Group> getGroups(Block &block) {
  std::vector<Group> groups;
  for (std::vector<Nest> nests = getNests(block); !nests.empty();) {
    groups.push_back(getGroup(nests.back(), getSchedule(nests.back()).producers));
    nests.erase(nests.end() - ptrdiff_t(groups.back().size()), nests.end());
  }
  std::ranges::reverse(groups);
  return groups;
}

void LoopList::cut(unsigned axis, int64_t step, Loop::Kind kind) {
  if (step >= left[axis])
    return;
  loops.push_back({axis, step, kind});
  left[axis] = step;
}

void LoopList::unrollAndVectorize(unsigned axis, int64_t lanes) {
  for (unsigned other : llvm::seq(unsigned(left.size())))
    if (other != axis)
      cut(other, 1, Loop::Unrolled);
  cut(axis, lanes, Loop::Unrolled);
  cut(axis, 1, Loop::Vector);
}

bool isLongSum(Nest nest) {
  return nest.countTerms() > TermsInBox && nest.getCombiner() == Combiner::Sum;
}

Loops getPlainLoops(Nest nest) {
  LoopList list(nest.getSizes());
  // A long sum needs extra room for each total that is unfinished, so it finishes them one by one.
  if (isLongSum(nest))
    for (unsigned axis : nest.getParallelAxes())
      list.cut(axis);
  for (unsigned axis : llvm::seq(nest.getRank()))
    list.cut(axis);
  if (isLongSum(nest) && nest.getSizes()[list.loops.back().axis] > TermsInBox)
    list.loops.insert(list.loops.end() - 1, {list.loops.back().axis, TermsInBox});
  return list.loops;
}

} // namespace toy
