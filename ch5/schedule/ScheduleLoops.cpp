// Schedules updates and reductions. The innermost loop always runs along memory, so that LLVM can
// vectorise it, and the outermost is cut into tasks if there is enough to do.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {
namespace {

/// How one axis of a nest is cut into tasks. It depends on the program alone, never on timing.
struct Split {
  Ranges getTaskRanges(Scheduler &s, ArrayRef<int64_t> sizes, Value task) const {
    Ranges ranges = s.getRanges(sizes);
    if (tasks > 1)
      ranges[axis] = s.getChunk(ranges[axis], s.multiply(task, chunk), chunk);
    return ranges;
  }

  size_t axis = 0;
  int64_t chunk = 1;
  int64_t tasks = 1;
};

} // namespace

/// The last axis that has a loop.
static size_t getInnermostAxis(ArrayRef<int64_t> sizes) {
  size_t axis = sizes.size() - 1;
  while (axis > 0 && sizes[axis] == 1)
    --axis;
  return axis;
}

static double estimateWork(Operation &nest) {
  double perPoint = 0;
  for (Operation &op : nest.getBody())
    perPoint += op.getName().starts_with("math.") || op.is(arith::DivF) ? 10 : 1;
  for (int64_t size : nest::getSizes(nest))
    perPoint *= double(size);
  return perPoint;
}

/// Cuts the first axis that is not `forbidden`, into chunks that are multiples of `unit`.
static Split chooseSplit(Operation &nest, std::optional<size_t> forbidden, int64_t unit = 1) {
  Shape sizes = nest::getSizes(nest);
  size_t axis = 0;
  while (axis < sizes.size() && (sizes[axis] == 1 || axis == forbidden))
    ++axis;
  if (axis == sizes.size())
    return {};

  constexpr double MaxTasks = 128;
  auto wanted = int64_t(std::clamp(estimateWork(nest) / MinTaskWork, 1.0, MaxTasks));
  // Pieces of a row should fill whole vectors and cache lines, and be long enough to stream.
  if (axis == getInnermostAxis(sizes))
    unit = std::max<int64_t>(unit, 128);
  auto chunk = int64_t(llvm::alignTo(llvm::divideCeilSigned(sizes[axis], wanted), unit));
  return {axis, chunk, llvm::divideCeilSigned(sizes[axis], chunk)};
}

void scheduleUpdate(Scheduler &s, Operation &nest) {
  Shape sizes = nest::getSizes(nest);
  auto buildLoops = [&](ArrayRef<Range> ranges) {
    s.forEachPoint(ranges, [&](ArrayRef<Value> indices) {
      s.storeElement(nest, s.buildElement(nest.getBody(), indices), indices);
    });
  };

  // A transposed read uses one element of each cache line that it touches. Within a small tile,
  // the line is still there when the next row wants the next element.
  constexpr int64_t TileRows = 32;
  constexpr int64_t TileColumns = 8;
  std::optional<unsigned> across = findTransposedAxis(nest.getBody());
  Split split = chooseSplit(nest, std::nullopt, across && sizes.size() == 2 ? TileRows : 1);
  s.forEachTask(split.tasks, [&](Value task) {
    Ranges ranges = split.getTaskRanges(s, sizes, task);
    if (!across)
      return buildLoops(ranges);
    Range &rows = ranges[*across];
    Range &columns = ranges[getInnermostAxis(sizes)];
    s.forEachChunk(rows, TileRows, [&](Range someRows) {
      s.forEachChunk(columns, TileColumns, [&](Range someColumns) {
        rows = someRows;
        columns = someColumns;
        buildLoops(ranges);
      });
    });
  });
}

namespace {

class Reduction {
public:
  Reduction(Scheduler &s, Operation &nest) : s(s), nest(nest), sizes(nest::getSizes(nest)) {}

  Value reduceAll();
  void reduceAxis();

private:
  Value getIdentity() const { return s.getIdentity(nest); }
  Value combine(Value total, Value element) const { return s.combine(nest, total, element); }

  Value fold(ArrayRef<Range> ranges) const {
    return s.foldPoints(ranges, getIdentity(), [&](ArrayRef<Value> indices, Value total) {
      return combine(total, s.buildElement(nest.getBody(), indices));
    });
  }

  Scheduler &s;
  Operation &nest;
  Shape sizes;
};

/// Each task leaves its own total, and they are combined in order.
Value Reduction::reduceAll() {
  Split split = chooseSplit(nest, std::nullopt);
  if (split.tasks == 1)
    return s.buildUnit(s.f64, [&] { return Values{fold(s.getRanges(sizes))}; }).front();

  Value totals = s.allocate(memref::Alloc, split.tasks);
  s.forEachTask(split.tasks, [&](Value task) {
    s.store(fold(split.getTaskRanges(s, sizes, task)), totals, task);
  });
  Values result = s.buildUnit(s.f64, [&] {
    return Values{s.foldPoints(
        s.getRange(split.tasks), getIdentity(),
        [&](ArrayRef<Value> task, Value total) { return combine(total, s.load(totals, task)); })};
  });
  s.create(memref::Dealloc, totals);
  return result.front();
}

void Reduction::reduceAxis() {
  size_t axis = nest.getInteger("axis");
  Value result = nest.getOperand(0);
  auto dropAxis = [&](ArrayRef<Value> indices) {
    return concatenate(indices.take_front(axis), indices.drop_front(axis + 1));
  };
  Split split = chooseSplit(nest, axis);
  s.forEachTask(split.tasks, [&](Value task) {
    Ranges ranges = split.getTaskRanges(s, sizes, task);
    Ranges kept = ranges;
    kept[axis] = s.getRange(1);

    // Along rows, each total is finished in a register.
    if (axis == getInnermostAxis(sizes))
      return s.forEachPoint(kept, [&](ArrayRef<Value> indices) {
        Ranges row(llvm::map_range(indices, [](Value index) { return Range{index, {}, 1}; }));
        row[axis] = ranges[axis];
        s.store(fold(row), result, dropAxis(indices));
      });

    // Across rows, each row is combined into a whole row of totals.
    s.forEachPoint(
        kept, [&](ArrayRef<Value> indices) { s.store(getIdentity(), result, dropAxis(indices)); });
    s.forEachPoint(ranges, [&](ArrayRef<Value> indices) {
      Values place = dropAxis(indices);
      Value total = s.load(result, place);
      s.store(combine(total, s.buildElement(nest.getBody(), indices)), result, place);
    });
  });
}

} // namespace

Values scheduleReduce(Scheduler &s, Operation &nest) {
  if (nest.is(nest::Reduce))
    return {Reduction(s, nest).reduceAll()};
  Reduction(s, nest).reduceAxis();
  return {};
}

} // namespace toy
