// The recipe that computes producers at the loops of their consumer.
//
// Fusion leaves a softmax as four nests, and a pipeline of stencils as one for each stage. Each
// would bring whole tensors in from memory. But a box of the last needs only a box of each before
// it. So all can take one box at a time, while it is cached, and a temporary shrinks to that box.
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Gatherer.h"
#include "ch5/recipes/Plan.h"

namespace toy {

namespace {

bool isLarge(Value buffer, const Machine &machine) {
  return countBytes(buffer) > machine.level2CacheBytes / 2;
}

/// With a `?` a tensor may well be small, and boxes would only cost time. So nests with such sizes
/// are grouped for one reason: that no table of all pairs is left.
bool holdsAllPairs(Value buffer) { return llvm::count(getShapeOf(buffer.getType()), Dynamic) > 1; }

bool storesAllPairs(ArrayRef<Nest> group) {
  for (Nest nest : group)
    for (const Access &access : getAccesses(nest))
      if (holdsAllPairs(access.tensor) && !isTemporary(access.tensor, group))
        return true;
  return false;
}

/// The buffers that the first nest of a group and some later one both touch.
Values getSharedWithLater(ArrayRef<Nest> group) {
  DenseSet<Value> later;
  for (Nest nest : group.drop_front())
    for (const Access &access : getAccesses(nest))
      later.insert(access.tensor);
  Values shared;
  for (const Access &access : getAccesses(group.front()))
    if (later.contains(access.tensor))
      shared.push_back(access.tensor);
  return shared;
}

class RowFuser {
public:
  RowFuser(LoopBuilder &builder, Block &block, const Machine &machine)
      : builder(builder), gatherer(builder, block), machine(machine) {}

  /// Gives the group that it has made of `root`.
  Group fuse(Nest root);

private:
  bool accepts(ArrayRef<Nest> group);
  void undoReuse(ArrayRef<Nest> group);

  bool tryToFuse(ArrayRef<Nest> group);
  void fetchAhead(ArrayRef<Nest> group, const Ties &ties, int64_t step);

  LoopBuilder &builder;
  Gatherer gatherer;
  const Machine &machine;
};

Group RowFuser::fuse(Nest root) {
  auto touchesLarge = [&](const Access &access) { return isLarge(access.tensor, machine); };
  if (isPackedProduct(root) || llvm::none_of(getAccesses(root), touchesLarge))
    return {root};
  Group group = gatherer.gather(root, [&](ArrayRef<Nest> larger) { return accepts(larger); });
  while (group.size() > 1 && !tryToFuse(group))
    group.erase(group.begin());
  return group;
}

/// A nest joins for what it passes on, or to share a pass over something large.
bool RowFuser::accepts(ArrayRef<Nest> group) {
  Values shared = getSharedWithLater(group);
  if (group.back().isStatic() ? !group.front().isStatic() : llvm::none_of(shared, holdsAllPairs))
    return false;
  bool isProducer = llvm::is_contained(shared, group.front().getDestination());
  bool sharesPass = !isPackedProduct(group.front()) &&
                    llvm::any_of(shared, [&](Value buffer) { return isLarge(buffer, machine); });
  // What a packed product reads, it reads in all its boxes.
  if (isPackedProduct(group[1]) || (!isProducer && !sharesPass))
    return false;
  if (isProducer && group.back().isStatic())
    undoReuse(group);
  auto dies = [&](Value buffer) { return gatherer.diesIn(buffer, group.back()); };
  return Plan(group, dies).isGood(machine);
}

/// Boxes that overlap cannot share a buffer that is written in place: by the root, while a stage of
/// a stencil still reads it, or by such a stage. One more buffer then saves the stages theirs.
void RowFuser::undoReuse(ArrayRef<Nest> group) {
  Nest stage = group.front();
  Nest root = group.back();
  if (stage.isReduction() || (stage.getDestination() != root.getDestination() &&
                              !gatherer.diesIn(stage.getDestination(), root)))
    return;
  auto hasOverlap = [&](Value buffer) {
    return llvm::any_of(llvm::seq(root.getRank()), [&](unsigned axis) {
      return inferTies(group, axis).buffers.lookup(buffer).value_or(Tie()).getOverlap() > 0;
    });
  };
  auto readsResult = [&](Operation *read) { return read->getOperand() == stage.getDestination(); };
  if (!root.isReduction() && coversMost(root) && isLarge(root.getDestination(), machine) &&
      hasOverlap(root.getDestination()))
    gatherer.giveNewBuffer(root);
  Value result = stage.getDestination();
  if (gatherer.diesIn(result, root) && stage.getSteps().empty() &&
      ArrayRef(stage.getSizes()) == getShapeOf(result.getType()) && isLarge(result, machine) &&
      llvm::any_of(getReads(stage.getBody()), readsResult) && hasOverlap(result))
    gatherer.giveNewBuffer(stage);
}

/// Memory would stand idle during long arithmetic, so such a nest fetches for the next box.
void RowFuser::fetchAhead(ArrayRef<Nest> group, const Ties &ties, int64_t step) {
  for (auto [nest, tie] : llvm::zip(group, ties.nests)) {
    Schedule schedule = getSchedule(nest);
    if (nest.isReduction() || !hasSlowOperation(nest) || schedule.inner.empty() ||
        schedule.prefetch)
      continue;
    schedule.prefetch = Loop{tie.axis, step};
    setSchedule(nest, schedule, builder);
  }
}

bool RowFuser::tryToFuse(ArrayRef<Nest> group) {
  Nest root = group.back();
  Plan plan(group, [&](Value buffer) { return isTemporary(buffer, group); });
  // A nest that only sets a border passes little on, however large its buffer is.
  auto gains = [&](Value buffer) {
    bool isBorder = root.isStatic() && !isTemporary(buffer, group) &&
                    group.front().countPoints() < countElements(getShapeOf(buffer.getType())) / 8;
    return isLarge(buffer, machine) && !isBorder && plan.cuts(buffer);
  };
  if (!plan.isGood(machine) || llvm::none_of(getSharedWithLater(group), gains) ||
      (!root.isStatic() && storesAllPairs(group)))
    return false;

  Loops loops = plan.finish();
  if (loops.empty() || findFaultOfGroup(group, loops))
    return false;

  gatherer.bringTogether(group);
  fetchAhead(group, plan.ties.at(loops.back().axis), loops.back().step);
  Schedule schedule = getSchedule(root);
  schedule.outer = loops;
  schedule.producers = group.size() - 1;
  setSchedule(root, schedule, builder);
  builder.notifyApplied("fuse-rows", root->getLoc());
  return true;
}

} // namespace

static void fuseRows(Function function, const Machine &machine) {
  std::vector<Nest> nests = getNests(function.getBody());
  if (llvm::any_of(nests, [](Nest nest) { return !getSchedule(nest).outer.empty(); }))
    return; // Its groups and tasks have been chosen.
  LoopBuilder builder(function);
  // A reduction takes little room, so it may as well be done early, beside another reader.
  for (Nest nest : nests)
    if (nest.isReduction() && !isPackedProduct(nest))
      if (Value buffer = Survey(nest, machine).largest.tensor; buffer && isLarge(buffer, machine))
        moveUpTo(buffer, nest, builder);

  std::map<Block *, RowFuser> fusers;
  DenseSet<Operation *> taken;
  nests = getNests(function.getBody());
  for (Nest root : llvm::reverse(nests)) {
    if (taken.contains(&*root))
      continue;
    RowFuser &fuser =
        fusers.try_emplace(root->getBlock(), builder, *root->getBlock(), machine).first->second;
    for (Nest nest : fuser.fuse(root))
      taken.insert(&*nest);
  }
}

Pass createFuseRowsPass(const Machine &machine) {
  return {"fuse-rows", Pass::Optimization,
          "Takes neighbouring nests through a few rows, or one box, at a time",
          onEachFunction([&machine](Function function) { fuseRows(function, machine); })};
}

} // namespace toy
