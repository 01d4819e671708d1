// Sizes the box of a group from its ties.
#include "ch5/recipes/Plan.h"

namespace toy {

bool isPackedProduct(Nest nest) { return getFactors(nest) && !getSchedule(nest).stages.empty(); }

Plan::Plan(ArrayRef<Nest> group, function_ref<bool(Value)> isTemporary)
    : group(group), sizes(group.back().getSizes()), box(sizes) {
  for (unsigned axis : llvm::seq(group.back().getRank())) {
    Ties tied = inferTies(group, axis, isTemporary);
    if (tied.fault || sizes[axis] == 1)
      continue;
    box[axis] = std::min(sizes[axis], chooseSide(tied));
    ties[axis] = std::move(tied);
  }
  for (const auto &[axis, tied] : ties)
    for (auto [buffer, tie] : tied.buffers)
      if (!isPackedProduct(group.front()) && tie && !isTemporary(buffer))
        lengthenRuns(axis, buffer, *tie);
}

int64_t Plan::chooseSide(const Ties &tied) const {
  constexpr int64_t MinRow = 64;      // Enough for the processor to fetch ahead.
  constexpr int64_t TimesOverlap = 4; // So that little is computed twice.
  if (isPackedProduct(group.front()))
    return getUnit(group.front(), tied.nests.front().axis);
  int64_t side = 1;
  for (auto [nest, tie] : llvm::zip(group, tied.nests))
    side = std::max({side, getUnit(nest, tie.axis), TimesOverlap * tie.getOverlap()});
  for (auto [buffer, tie] : tied.buffers) {
    ArrayRef<int64_t> shape = getShapeOf(buffer.getType());
    bool cutsRows =
        tie && getStrides(shape)[tie->axis] == 1 && countElements(shape) > shape[tie->axis];
    side = cutsRows ? int64_t(llvm::alignTo(MinRow, side)) : side;
  }
  return side;
}

/// A box takes several runs of neighbouring elements from a buffer. The processor follows only a
/// few from one box to the next. With more, it has to find its way anew in each, so they should be
/// long.
void Plan::lengthenRuns(unsigned axis, Value buffer, Tie tie) {
  constexpr int64_t FewRuns = 32;
  int64_t stride = getStrides(getShapeOf(buffer.getType()))[tie.axis];
  int64_t bytes = std::clamp<int64_t>(stride, 1, PageBytes) * getElementBytes(buffer.getType());
  if (countBytesInBox(buffer) / bytes / FewRuns > box[axis])
    box[axis] = std::min<int64_t>(sizes[axis],
                                  llvm::alignTo(llvm::divideCeil(PageBytes, bytes), box[axis]));
}

int64_t Plan::countBytesInBox(Value buffer) const {
  Shape part(getShapeOf(buffer.getType()));
  for (const auto &[axis, tied] : ties)
    if (std::optional<Tie> tie = tied.buffers.lookup(buffer); tie && box[axis] < sizes[axis])
      part[tie->axis] = std::min(part[tie->axis], box[axis] + tie->getOverlap());
  return countElements(part) * getElementBytes(buffer.getType());
}

int64_t Plan::countBytesInBox() const {
  int64_t most = 0;
  for (Value buffer : ties.begin()->second.buffers.keys())
    most = std::max(most, cuts(buffer) ? countBytesInBox(buffer) : 0);
  return most;
}

bool Plan::leavesTasks() const {
  int64_t wanted = std::min<int64_t>(countTasks(group), 4);
  return llvm::any_of(llvm::make_first_range(ties), [&](unsigned axis) {
    return box[axis] < sizes[axis] && limitParts(group, ties.at(axis), wanted) == wanted;
  });
}

bool Plan::cutsReduction() const {
  for (const Ties &tied : llvm::make_second_range(ties))
    for (auto [nest, tie] : llvm::zip(group, tied.nests))
      if (nest.isReducing(tie.axis))
        return true;
  return false;
}

bool Plan::isGood(const Machine &machine) const {
  constexpr int64_t Huge = int64_t(64) << 20; // It is worth much not to store this at all.
  if (!leavesTasks())
    return false;
  // A product must keep the boxes that it has chosen, in all directions.
  if (isPackedProduct(group.front()))
    return ties.size() + 1 == group.front().getRank() && !cutsReduction();
  int64_t inBox = countBytesInBox();
  auto savesMemory = [&](Nest nest) {
    return nest.getDestination() && countBytes(nest.getDestination()) >= std::max(Huge, 8 * inBox);
  };
  return inBox <= 2 * machine.level2CacheBytes || llvm::any_of(group, savesMemory);
}

Loops Plan::finish() {
  constexpr int64_t GoodBox = 8 << 10; // In bytes: a few such fit the level 1 cache.
  for (unsigned axis : llvm::reverse(llvm::make_first_range(ties)))
    while (2 * box[axis] <= sizes[axis] && 2 * countBytesInBox() <= GoodBox)
      box[axis] *= 2;
  LoopList list(sizes);
  for (auto [axis, side] : llvm::enumerate(box))
    list.cut(axis, side);
  return list.loops;
}

} // namespace toy
