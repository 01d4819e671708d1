// Keeps long sums accurate. In one running total, each small term meets a large one and loses its
// last bits, and the losses pile up. So the terms are added in short blocks, which vectorise. The
// blocks go into a total that keeps, in a second number, what each addition has rounded away.
#include "ch5/dialect/NestOps.h"
#include "ch5/schedule/Scheduler.h"

#include <cmath>

namespace toy {

constexpr int64_t TermsInBlock = 16;

bool isLongSum(Operation &nest) {
  Shape sizes = nest::getSizes(nest);
  auto axis = nest.getAttr(attr::Axis);
  return nest.get(attr::Kind) == "sum" &&
         (axis ? sizes[axis.getValue()] : countElements(sizes)) > TermsInBlock;
}

/// Takes and gives a total and its error. While the total is the larger, the difference between the
/// term and what the total has gained is exactly what was rounded away.
static Values addAccurately(Scheduler &s, Value total, Value error, Value term) {
  Value sum = s.apply(ops::Add, {total, term});
  Value lost = s.apply(ops::Sub, {term, s.apply(ops::Sub, {sum, total})});
  return {sum, s.apply(ops::Add, {error, lost})};
}

/// The error of a total that has become infinite is not finite either, and must be left out.
static Value finishSum(Scheduler &s, Value total, Value error) {
  Value isFinite = s.compare(Predicate::OLT, s.apply(ops::Abs, error), s.number(INFINITY));
  return s.apply(arith::Select, {isFinite, s.apply(ops::Add, {total, error}), total});
}

/// The largest box of at most `limit` points that takes whole axes, from the innermost out.
static Shape fitBox(ArrayRef<Range> ranges, int64_t limit) {
  Shape box(ranges.size());
  for (auto [side, range] : llvm::reverse(llvm::zip(box, ranges))) {
    side = std::min(range.maxSize, limit);
    limit = side == range.maxSize ? limit / side : 1;
  }
  return box;
}

namespace {
/// A sum of points into one number. Each method takes and gives the total and its error.
struct BlockedSum {
  /// Axes outside the cut one go by one index at a time.
  Values addAll(Ranges ranges, size_t axis, ArrayRef<Value> sum) {
    if (axis == cutAxis)
      return addGroups(ranges, maxBlocksAtOnce, sum);
    return s.foldGroups(ranges[axis], 1, sum, [&](Range one, ArrayRef<Value> sofar) {
      ranges[axis] = one;
      return addAll(ranges, axis + 1, sofar);
    });
  }

  /// A loop goes through several blocks side by side. What is left over takes fewer.
  Values addGroups(Ranges ranges, int64_t blocks, ArrayRef<Value> sum) {
    return s.foldGroups(
        ranges[cutAxis], blocks * side, sum, [&](Range part, ArrayRef<Value> sofar) {
          ranges[cutAxis] = part;
          if (blocks > 1 && (!part.isExact || part.maxSize < blocks * side))
            return addGroups(ranges, part.isExact ? blocks / 2 : 1, sofar);
          if (blocks > 1)
            ranges[cutAxis] = {part.lower, s.add(part.lower, side), side};
          Value group =
              s.foldPoints(ranges, s.number(0), [&](ArrayRef<Value> indices, Value total) {
                return s.combine(reduction, total, addAcrossBlocks(Values(indices), blocks));
              });
          return addAccurately(s, sofar[0], sofar[1], group);
        });
  }

  Value addAcrossBlocks(Values indices, int64_t blocks) {
    if (blocks == 1)
      return buildElement(indices);
    Value first = addAcrossBlocks(indices, blocks / 2);
    indices[cutAxis] = s.add(indices[cutAxis], blocks / 2 * side);
    return s.apply(ops::Add, {first, addAcrossBlocks(indices, blocks / 2)});
  }

  Scheduler &s;
  Operation &reduction;
  function_ref<Value(ArrayRef<Value>)> buildElement;
  size_t cutAxis; // A block takes `side` indices of this axis, and the whole of those inside it.
  int64_t side;
  int64_t maxBlocksAtOnce;
};
} // namespace

Value buildFold(Scheduler &s, Operation &reduction, ArrayRef<Range> ranges,
                function_ref<Value(ArrayRef<Value>)> buildElement) {
  Shape block = fitBox(ranges, TermsInBlock);
  size_t cutAxis = ranges.size();
  for (size_t axis = 0; axis < ranges.size(); ++axis)
    if (block[axis] < ranges[axis].maxSize)
      cutAxis = axis;
  if (cutAxis == ranges.size() || reduction.get(attr::Kind) != "sum")
    return s.foldPoints(ranges, s.getIdentity(reduction),
                        [&](ArrayRef<Value> indices, Value total) {
                          return s.combine(reduction, total, buildElement(indices));
                        });

  // Finishing a block takes as long as a few cheap terms, so those share that cost.
  constexpr size_t CheapTerm = 12; // In operations.
  int64_t blocksAtOnce = countOperations(reduction.getBody()) <= CheapTerm ? 4 : 1;
  Values sum = BlockedSum{s, reduction, buildElement, cutAxis, block[cutAxis], blocksAtOnce}.addAll(
      Ranges(ranges), 0, {s.number(0), s.number(0)});
  return finishSum(s, sum[0], sum[1]);
}

Values Totals::getPlace(Scheduler &s, ArrayRef<Value> indices) const {
  Values place;
  for (auto [axis, index] : llvm::enumerate(indices))
    if (axis != reducedAxis)
      place.push_back(origin.empty() ? index : s.subtract(index, origin[axis]));
  return place;
}

/// Sums one tile of the result. The block's sums and the errors lie on the stack.
static void sumTile(Scheduler &s, const Totals &result, ArrayRef<Range> tile, Range rows,
                    function_ref<void(ArrayRef<Range>, const Totals &)> reduceRows) {
  Shape shape(llvm::map_range(tile, [](Range range) { return range.maxSize; }));
  shape.erase(shape.begin() + result.reducedAxis);
  Totals block{s.allocate(memref::Alloca, shape), result.reducedAxis,
               Values(llvm::map_range(tile, [](Range range) { return range.lower; }))};
  Value errors = s.allocate(memref::Alloca, shape);
  auto forEachTotal = [&](function_ref<void(const Values &place, const Values &inTile)> build) {
    s.forEachPoint(tile, [&](ArrayRef<Value> indices) {
      Values place = result.getPlace(s, indices);
      build(place, block.getPlace(s, indices));
    });
  };

  forEachTotal([&](const Values &place, const Values &inTile) {
    s.store(s.number(0), result.buffer, place);
    s.store(s.number(0), errors, inTile);
  });
  s.forEachChunk(rows, TermsInBlock, [&](Range someRows) {
    Ranges part(tile);
    part[result.reducedAxis] = someRows;
    reduceRows(part, block);
    forEachTotal([&](const Values &place, const Values &inTile) {
      Values old = {s.load(result.buffer, place), s.load(errors, inTile)};
      Values sum = addAccurately(s, old[0], old[1], s.load(block.buffer, inTile));
      s.store(sum[0], result.buffer, place);
      s.store(sum[1], errors, inTile);
    });
  });
  forEachTotal([&](const Values &place, const Values &inTile) {
    Value total = s.load(result.buffer, place);
    s.store(finishSum(s, total, s.load(errors, inTile)), result.buffer, place);
  });
}

void buildAcrossRows(Scheduler &s, Operation &nest, ArrayRef<Range> ranges,
                     function_ref<void(ArrayRef<Range>, const Totals &)> reduceRows) {
  Totals result{nest.getOperand(), size_t(nest.get(attr::Axis))};
  if (!isLongSum(nest))
    return reduceRows(ranges, result);

  // A tile spans only axes that are inside the reduced one, so that it reads along memory.
  constexpr int64_t TotalsInTile = 1024;
  Ranges kept(ranges);
  Range rows = std::exchange(kept[result.reducedAxis], s.getRange(1));
  Shape box = fitBox(kept, TotalsInTile);
  for (size_t axis = 0; axis < result.reducedAxis; ++axis)
    if (axis != getContiguousAxis(nest))
      box[axis] = 1;
  std::function<void(size_t)> cutAxis = [&](size_t axis) {
    if (axis == kept.size())
      return sumTile(s, result, kept, rows, reduceRows);
    s.forEachChunk(kept[axis], box[axis], [&](Range chunk) {
      kept[axis] = chunk;
      cutAxis(axis + 1);
    });
  };
  cutAxis(0);
}

} // namespace toy
