// Builds loops over ranges, and the elements of nests inside them.
#include "ch5/schedule/Scheduler.h"

#include "ch4/cloning/Cloning.h"
#include "ch5/dialect/NestOps.h"

#include <cmath>

namespace toy {

Ranges Scheduler::getRanges(ArrayRef<int64_t> sizes) {
  return Ranges(llvm::map_range(sizes, [&](int64_t size) { return getRange(size); }));
}

Range Scheduler::getChunk(Range range, Value start, int64_t size) {
  if (size >= range.maxSize)
    return range;
  bool isExact = range.isExact && range.maxSize % size == 0;
  Value end = add(start, size);
  return {start, isExact ? end : min(end, range.upper), size, isExact};
}

Value Scheduler::getSize(Range range) {
  if (range.isExact)
    return index(range.maxSize);
  // The `min` changes nothing, but tells LLVM how short a loop of this size is.
  return min(subtract(range.upper, range.lower), index(range.maxSize));
}

void Scheduler::forEachChunk(Range range, int64_t size, function_ref<void(Range)> buildBody) {
  if (size >= range.maxSize)
    return buildBody(range);
  buildFor(range.lower, range.upper, size, {}, [&](ArrayRef<Value> arguments) {
    buildBody(getChunk(range, arguments.front(), size));
    return Values();
  });
}

Values Scheduler::foldGroups(Range range, int64_t size, ArrayRef<Value> initial,
                             function_ref<Values(Range, ArrayRef<Value>)> buildBody) {
  if (size >= range.maxSize)
    return buildBody(range, initial);
  Value rest = add(range.lower, range.maxSize / size * size);
  if (!range.isExact)
    rest = add(range.lower, multiply(apply(arith::DivUI, {getSize(range), index(size)}), size));
  Values carried = buildFor(range.lower, rest, size, initial, [&](ArrayRef<Value> arguments) {
    Value start = arguments.consume_front();
    return buildBody({start, add(start, size), size}, arguments);
  });
  if (size == 1 || (range.isExact && range.maxSize % size == 0))
    return carried;
  return buildBody({rest, range.upper, range.isExact ? range.maxSize % size : size, range.isExact},
                   carried);
}

static Values buildLoops(Scheduler &s, ArrayRef<Range> ranges, ArrayRef<Value> indices,
                         ArrayRef<Value> carried,
                         function_ref<Values(ArrayRef<Value>, ArrayRef<Value>)> buildBody) {
  if (indices.size() == ranges.size())
    return buildBody(indices, carried);
  const Range &range = ranges[indices.size()];
  if (range.maxSize == 1)
    return buildLoops(s, ranges, concatenate(indices, range.lower), carried, buildBody);
  // Counting from 0 makes the number of turns plain to see, for LLVM and for the outliner.
  return s.buildFor(s.index(0), s.getSize(range), 1, carried, [&](ArrayRef<Value> arguments) {
    return buildLoops(s, ranges, concatenate(indices, s.add(range.lower, arguments.front())),
                      arguments.drop_front(), buildBody);
  });
}

void Scheduler::forEachPoint(ArrayRef<Range> ranges,
                             function_ref<void(ArrayRef<Value>)> buildBody) {
  buildLoops(*this, ranges, {}, {}, [&](ArrayRef<Value> indices, ArrayRef<Value>) {
    buildBody(indices);
    return Values();
  });
}

Value Scheduler::foldPoints(ArrayRef<Range> ranges, Value initial,
                            function_ref<Value(ArrayRef<Value>, Value)> buildBody) {
  auto buildStep = [&](ArrayRef<Value> indices, ArrayRef<Value> carried) {
    return Values{buildBody(indices, carried.front())};
  };
  return buildLoops(*this, ranges, {}, initial, buildStep).front();
}

Values Scheduler::buildUnit(ArrayRef<Type> resultTypes, function_ref<Values()> build) {
  Operation &unit = create(scf::ExecuteRegion, {}, resultTypes);
  buildRegion(unit.getRegion(), {}, scf::Yield, [&](ArrayRef<Value>) { return build(); });
  return unit.getResults();
}

void Scheduler::forEachTask(int64_t count, function_ref<void(Value)> buildTask) {
  auto buildTaskUnit = [&](ArrayRef<Value> task) {
    return buildUnit({}, [&] {
      buildTask(task.front());
      return Values();
    });
  };
  if (count == 1) {
    buildTaskUnit(index(0));
    return;
  }
  Operation &loop = create(scf::Parallel, {index(0), index(count), index(1)});
  buildRegion(loop.getRegion(), indexType, scf::Reduce, buildTaskUnit);
  notifyChosen("parallel", loop);
}

/// Clones `value`, and first whatever in `body` it is made from.
static Value cloneOnDemand(Builder &builder, Value value, Block &body, IRMapping &mapping) {
  if (value.getParentBlock() == &body && !mapping.lookup(value)) {
    Operation &op = *value.getDefiningOp();
    for (Value operand : op.getOperands())
      cloneOnDemand(builder, operand, body, mapping);
    builder.insert(clone(op, mapping));
  }
  return mapping.lookupOrDefault(value);
}

Value Scheduler::buildElement(Block &body, ArrayRef<Value> indices, ArrayRef<Operation *> reads,
                              ArrayRef<Value> elements) {
  IRMapping mapping;
  mapping.map(body.getArguments(), indices);
  for (auto [read, element] : llvm::zip_equal(reads, elements))
    mapping.map(read->getResult(), element);
  return cloneOnDemand(*this, body.getTerminator().getOperand(), body, mapping);
}

Values Scheduler::buildReads(Block &body, ArrayRef<Value> indices, ArrayRef<Operation *> reads) {
  IRMapping mapping;
  mapping.map(body.getArguments(), indices);
  Values elements;
  for (Operation *read : reads)
    elements.push_back(cloneOnDemand(*this, read->getResult(), body, mapping));
  return elements;
}

Value Scheduler::getIdentity(Operation &reduction) {
  StringRef kind = reduction.get(attr::Kind);
  if (kind == "max" || kind == "min")
    return number(kind == "max" ? -INFINITY : INFINITY);
  return number(0);
}

Value Scheduler::combine(Operation &reduction, Value total, Value element) {
  StringRef kind = reduction.get(attr::Kind);
  if (kind == "max" || kind == "min")
    return apply(kind == "max" ? ops::Maximum : ops::Minimum, {total, element});
  return apply(arith::AddInAnyOrder, {total, element});
}

Values Scheduler::addOffsets(Operation &update, ArrayRef<Value> indices) {
  Values place;
  for (auto [index, offset] : llvm::zip(indices, update.getOperands(nest::UpdateOp::Offsets)))
    place.push_back(add(index, offset));
  return place;
}

void Scheduler::storeElement(Operation &update, Value element, ArrayRef<Value> indices) {
  store(element, update.getOperand(), addOffsets(update, indices));
}

} // namespace toy
