// Surveys a nest, weighs its axes, and orders its loops.
#include "ch5/recipes/Recipe.h"

namespace toy {

using llvm::divideCeilSigned;

Survey::Survey(Nest nest, const Machine &machine)
    : nest(nest), machine(machine), sizes(nest.getSizes()), reads(getAccesses(nest)),
      elementBytes(getElementBytes(nest.getElement().getType())),
      lanes(machine.vectorBytes / elementBytes), work(estimateWork(nest)) {
  if (nest.getDestination()) {
    write = reads.back();
    reads.pop_back();
  }
  for (const Access &read : reads)
    if (countTouched(read) > countTouched(largest))
      largest = read;
}

int64_t Survey::getStride(const Access &access, unsigned axis) const {
  constexpr int64_t Far = 1 << 20;
  return std::abs(access.getStride(nest.getIndex(axis)).value_or(Far));
}

int64_t Survey::countTouched(const Access &access) const {
  int64_t count = 1;
  for (auto [axis, size] : llvm::enumerate(sizes))
    count = multiplySizes(count, getStride(access, axis) == 0 ? 1 : size);
  return count;
}

/// Vectors share out the work, if the axis is long enough to fill them. But elements that are not
/// neighbours move one by one, and along a reducing axis the lanes have to be joined in the end.
static double estimateCostOfPoint(const Survey &s, unsigned vectorAxis) {
  int64_t size = s.sizes[vectorAxis];
  double cost = double(s.work) * double(divideCeilSigned(size, s.lanes)) / double(size);
  // Several points may share an element, but only so many of them are in one tile.
  auto addGathering = [&](const Access &access, double leastShare) {
    double share = 1;
    for (auto [axis, length] : llvm::enumerate(s.sizes))
      share /= s.getStride(access, axis) == 0 ? double(length) : 1;
    if (int64_t stride = s.getStride(access, vectorAxis); stride > 1)
      cost += (stride <= 8 ? 1 : 4) * std::max(share, leastShare);
  };
  addGathering(s.write, 1.0 / 8);
  for (const Access &read : s.reads)
    addGathering(read, 1.0 / 4);
  if (!s.nest.isReducing(vectorAxis))
    return cost;
  // A maximum has to look for NaN at each step.
  bool isExtreme = s.nest.getCombiner() == Combiner::Max || s.nest.getCombiner() == Combiner::Min;
  return cost + (isExtreme ? 40 : 8) / double(size);
}

unsigned Survey::chooseVectorAxis() const {
  unsigned best = 0;
  for (unsigned axis : llvm::seq(nest.getRank()))
    if (sizes[best] == 1 ||
        (sizes[axis] > 1 && estimateCostOfPoint(*this, axis) <= estimateCostOfPoint(*this, best)))
      best = axis;
  return best;
}

/// A reduction down the columns of a large tensor must not finish one tile before it starts the
/// next, for it would jump from row to row. It takes a band of columns, a few rows at a time.
static void cutIntoBands(const Survey &s, LoopList &list, ArrayRef<unsigned> order,
                         ArrayRef<int64_t> tile, unsigned rowAxis) {
  constexpr int64_t MaxSharers = 16; // Of an axis along which the large tensor stays the same.
  int64_t room = s.machine.level2CacheBytes / 3 / s.elementBytes; // In totals.
  if (isLongSum(s.nest))
    room = std::min<int64_t>(room, 4096); // Their errors go on the stack.
  // The processor fetches ahead in a few long rows at once. Short rows run into one another.
  int64_t rows = s.getStride(s.largest, rowAxis) > 512 ? 8 : TermsInBox;
  Shape band(tile);
  for (unsigned axis : llvm::reverse(order)) {
    int64_t stride = s.getStride(s.largest, axis);
    if (s.nest.isReducing(axis) || stride > s.getStride(s.largest, rowAxis))
      continue;
    int64_t parts =
        divideCeilSigned(s.sizes[axis], stride == 0 ? std::min(room, MaxSharers) : room);
    band[axis] =
        divideEvenly(s.sizes[axis], parts == 1 ? 1 : int64_t(llvm::alignTo(parts, 2)), tile[axis]);
    room = std::max<int64_t>(room / band[axis], 1);
  }
  for (unsigned axis : order)
    if (!s.nest.isReducing(axis))
      list.cut(axis, band[axis]);
  if (llvm::all_of(s.nest.getParallelAxes(),
                   [&](unsigned axis) { return list.left[axis] <= tile[axis]; }))
    return;
  for (unsigned axis : order)
    if (s.nest.isReducing(axis))
      list.cut(axis, axis == rowAxis ? tile[axis] * rows : tile[axis]);
}

Loops Survey::getLoopsAround(Shape tile, unsigned vectorAxis, int64_t width) const {
  SmallVector<unsigned> order = llvm::to_vector(llvm::seq(nest.getRank()));
  if (nest.isReduction())
    llvm::stable_sort(order, [&](unsigned a, unsigned b) {
      return getStride(largest, a) > getStride(largest, b);
    });
  // Totals are carried in registers along the innermost reducing axis that is not all in the tile.
  std::optional<unsigned> carrying;
  for (unsigned axis : order)
    if (nest.isReducing(axis) && sizes[axis] > tile[axis] && carrying != vectorAxis)
      carrying = axis;

  LoopList list(sizes);
  if (carrying && !nest.isReducing(vectorAxis) && !fitsCache(4 * countTouched(largest)))
    cutIntoBands(*this, list, order, tile, *carrying);
  for (bool isReducing : {false, true})
    for (unsigned axis : order)
      if (nest.isReducing(axis) == isReducing && axis != carrying)
        list.cut(axis, tile[axis]);
  if (carrying && isLongSum(nest))
    list.cut(*carrying, tile[*carrying] * TermsInBox);
  if (carrying)
    list.cut(*carrying, tile[*carrying]);
  list.unrollAndVectorize(vectorAxis, width);
  return list.loops;
}

static bool isSlow(Operation &op) {
  return op.is(ops::Div) || op.is(arith::RemF) ||
         (op.getName().starts_with("math.") && !op.is(ops::Abs) && !op.is(ops::Floor));
}

int64_t getCost(Operation &op) { return isSlow(op) ? 10 : 1; }

bool hasSlowOperation(Nest nest) { return llvm::any_of(nest.getBody(), isSlow); }

/// An addition to an index goes into the address.
int64_t estimateWork(Nest nest) {
  int64_t work = 0;
  for (Operation &op : nest.getBody())
    work += op.is(arith::AddI) ? 0 : getCost(op);
  return work;
}

int64_t divideEvenly(int64_t total, int64_t parts, int64_t unit) {
  return divideCeilSigned(divideCeilSigned(total, parts), unit) * unit;
}

/// The loops inside a stage or a reducing loop are there to use something again, so they stay
/// whole, or at least wide.
int64_t getUnit(Nest nest, unsigned axis) {
  constexpr int64_t WideBand = 3072; // A multiple of the usual widths of tiles.
  Schedule schedule = getSchedule(nest);
  if (schedule.inner.empty())
    return 1;
  for (auto [depth, loop] : llvm::enumerate(schedule.inner)) {
    if (loop.isInTile() || (!schedule.stages.empty() && depth == schedule.stages.front().depth))
      break;
    if (loop.axis == axis)
      return loop.step;
    if (nest.isReducing(loop.axis) && !nest.isReducing(axis))
      return std::min(nest.getSizes()[axis], WideBand);
  }
  return nest.getSizes()[axis];
}

Stage makeStage(Value value, ArrayRef<Loop> around, const Loops &filling) {
  Operation &op = *value.getDefiningOp();
  return {unsigned(std::distance(op.getBlock()->begin(), op.getIterator())),
          unsigned(around.size()), filling};
}

void choose(StringRef recipe, Nest nest, const Schedule &schedule, StringRef reason,
            Rewriter &rewriter) {
  rewriter.setInsertionPoint(*nest);
  setSchedule(nest, schedule, rewriter);
  rewriter.notifyChosen(recipe, *nest, reason);
  rewriter.notifyApplied(recipe, nest->getLoc());
}

Pass createRecipePass(StringRef name, StringRef description, Recipe recipe,
                      const Machine &machine) {
  auto apply = [name, recipe, &machine](Function function) {
    Rewriter rewriter(function.getContext());
    for (Nest nest : getNests(function.getBody())) {
      Schedule schedule = getSchedule(nest);
      const char *reason =
          schedule.inner.empty() ? recipe(Survey(nest, machine), schedule) : nullptr;
      if (reason)
        choose(name, nest, schedule, reason, rewriter);
    }
  };
  return {name, Pass::Optimization, description, onEachFunction(apply)};
}

} // namespace toy
