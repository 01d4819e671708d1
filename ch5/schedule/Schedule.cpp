// Gives plain loops to every nest that no optimisation has claimed. The innermost loop always runs
// along the result's memory, so that LLVM can vectorise it.
#include "ch4/rewrite/RewritePattern.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {

static Value buildFold(Scheduler &s, Operation &nest, ArrayRef<Range> ranges) {
  return buildFold(s, nest, ranges, [&](ArrayRef<Value> indices) {
    return s.buildElement(nest.getBody(), indices);
  });
}

/// Each row is combined into a whole row of totals.
static void reduceAcrossRows(Scheduler &s, Operation &nest, ArrayRef<Range> ranges,
                             const Totals &totals) {
  Ranges kept(ranges);
  kept[totals.reducedAxis] = s.getRange(1);
  s.forEachPoint(kept, [&](ArrayRef<Value> indices) {
    s.store(s.getIdentity(nest), totals.buffer, totals.getPlace(s, indices));
  });
  s.forEachPoint(ranges, [&](ArrayRef<Value> indices) {
    Values place = totals.getPlace(s, indices);
    Value total = s.load(totals.buffer, place);
    s.store(s.combine(nest, total, s.buildElement(nest.getBody(), indices)), totals.buffer, place);
  });
}

static void buildReductionLoops(Scheduler &s, Operation &nest, ArrayRef<Range> ranges) {
  size_t axis = nest.get(attr::Axis);
  bool isAlongRows = axis == getInnermostAxis(nest::getSizes(nest)) ||
                     (isLongSum(nest) && axis == getContiguousAxis(nest));
  if (!isAlongRows)
    return buildAcrossRows(s, nest, ranges, [&](ArrayRef<Range> part, const Totals &totals) {
      reduceAcrossRows(s, nest, part, totals);
    });

  // Along rows, each total is finished in a register.
  Totals result{nest.getOperand(), axis};
  Ranges kept(ranges);
  kept[axis] = s.getRange(1);
  s.forEachPoint(kept, [&](ArrayRef<Value> indices) {
    Ranges row(llvm::map_range(indices, [](Value index) { return Range{index, {}, 1}; }));
    row[axis] = ranges[axis];
    s.store(buildFold(s, nest, row), result.buffer, result.getPlace(s, indices));
  });
}

static void buildProductLoops(Scheduler &s, Operation &nest, ArrayRef<Range> ranges) {
  Value c = nest.getOperand();
  s.forEachPoint({ranges[0], ranges[2]},
                 [&](ArrayRef<Value> place) { s.store(s.number(0), c, place); });
  s.forEachPoint(ranges, [&](ArrayRef<Value> ikj) {
    Value product = s.apply(ops::Mul, {s.buildElement(nest.getBody(0), ikj.take_front(2)),
                                       s.buildElement(nest.getBody(1), ikj.take_back(2))});
    s.store(s.apply(ops::Add, {s.load(c, {ikj[0], ikj[2]}), product}), c, {ikj[0], ikj[2]});
  });
}

void buildPlainLoops(Scheduler &s, Operation &nest, ArrayRef<Range> ranges) {
  if (nest.is(nest::ReduceInto))
    return buildReductionLoops(s, nest, ranges);
  if (nest.is(nest::MatMulInto))
    return buildProductLoops(s, nest, ranges);
  s.forEachPoint(ranges, [&](ArrayRef<Value> indices) {
    s.storeElement(nest, s.buildElement(nest.getBody(), indices), indices);
  });
}

/// Each task leaves its own total, and they are combined in order.
static Value reduceToScalar(Scheduler &s, Operation &nest) {
  Split split(nest);
  if (split.tasks == 1)
    return s.buildUnit(s.f64, [&] { return Values{buildFold(s, nest, s.getRanges(split.sizes))}; })
        .front();

  Value totals = s.allocate(memref::Alloc, split.tasks);
  s.forEachTask(split.tasks, [&](Value task) {
    s.store(buildFold(s, nest, split.getRanges(s, task)), totals, task);
  });
  Values result = s.buildUnit(s.f64, [&] {
    return Values{buildFold(s, nest, s.getRange(split.tasks),
                            [&](ArrayRef<Value> task) { return s.load(totals, task); })};
  });
  s.create(memref::Dealloc, totals);
  return result.front();
}

void schedule(Function function) {
  Scheduler s(function);
  nest::walkNests(function.getBody(), [&](Operation &op) {
    s.setInsertionPoint(op);
    if (op.is(nest::Reduce)) {
      s.replaceOp(op, reduceToScalar(s, op));
    } else {
      Split split(op);
      s.forEachTask(split.tasks,
                    [&](Value task) { buildPlainLoops(s, op, split.getRanges(s, task)); });
      s.eraseOp(op);
    }
    s.notifyApplied("schedule", s.getLoc());
  });
  eraseDeadOperations(function.getBody(), s);
}

Pass createSchedulePass() {
  return {"schedule", Pass::Required, "Turns the nests that are left into plain loops",
          onEachFunction(schedule), Pass::Converts};
}

} // namespace toy
