// Loops over ranges, and what is known of the lengths of their pieces.
#include "ch5/schedule/BoxBuilder.h"

namespace toy {

Box BoxBuilder::getBox(ArrayRef<Value> extents) {
  Box box;
  for (Value extent : extents) {
    int64_t size = getSizeToPlanFor(extent);
    box.push_back({index(0), extent, size, getIntegerConstant(extent) ? Shape{size} : Shape()});
  }
  return box;
}

Value BoxBuilder::getLength(const Range &range) {
  if (range.isExact())
    return index(range.maxLength);
  // The `min` changes nothing, but tells LLVM how short a loop of this length is.
  return min(subtract(range.upper, range.lower), index(range.maxLength));
}

/// Each once, in order.
static Shape getRemainders(const Range &range, int64_t step) {
  Shape remainders(llvm::map_range(range.lengths, [&](int64_t length) { return length % step; }));
  llvm::sort(remainders);
  remainders.erase(llvm::unique(remainders), remainders.end());
  return remainders;
}

Range BoxBuilder::getPiece(const Range &range, Value start, int64_t step) {
  if (step >= range.maxLength)
    return range;
  Shape lengths = getRemainders(range, step);
  if (step == 1 || lengths == Shape{0})
    return getRange(start, step);
  llvm::erase(lengths, 0);
  if (!lengths.empty())
    lengths.push_back(step);
  return {start, min(add(start, step), range.upper), step, lengths};
}

// Each loop counts from 0, so that its number of turns is plain to see, for LLVM and the outliner.
void BoxBuilder::forEachPiece(const Range &range, int64_t step,
                              function_ref<void(Range)> buildBody) {
  if (step >= range.maxLength)
    return buildBody(range);
  buildFor(index(0), getLength(range), step, {}, [&](ArrayRef<Value> offset) {
    buildBody(getPiece(range, add(range.lower, offset.front()), step));
    return Values();
  });
}

void BoxBuilder::forEachPoint(ArrayRef<Range> box, function_ref<void(ArrayRef<Value>)> buildBody) {
  if (box.empty())
    return buildBody({});
  forEachPiece(box.front(), 1, [&](const Range &point) {
    forEachPoint(box.drop_front(),
                 [&](ArrayRef<Value> others) { buildBody(concatenate(point.lower, others)); });
  });
}

Values BoxBuilder::foldWholePieces(const Range &range, int64_t step, ArrayRef<Value> initial,
                                   function_ref<Values(Range, ArrayRef<Value>)> buildBody) {
  if (range.maxLength < step)
    return Values(initial);
  if (range.isExact() && range.maxLength < 2 * step)
    return buildBody(getRange(range.lower, step), initial);
  Value limit = min(add(subtract(range.upper, range.lower), 1 - step), index(range.maxLength));
  if (range.isExact())
    limit = index(range.maxLength / step * step);
  return buildFor(index(0), limit, step, initial, [&](ArrayRef<Value> arguments) {
    return buildBody(getRange(add(range.lower, arguments.front()), step), arguments.drop_front());
  });
}

Range BoxBuilder::getRemainder(const Range &range, int64_t step) {
  Shape lengths = getRemainders(range, step);
  Value whole = range.isExact()
                    ? index(range.maxLength / step * step)
                    : multiply(apply(arith::DivUI, {getLength(range), index(step)}), step);
  return {add(range.lower, whole), range.upper, lengths.empty() ? step : lengths.back(), lengths};
}

void BoxBuilder::forRemainder(const Range &range, int64_t step,
                              function_ref<void(Range)> buildBody) {
  if (step > 1 && getRemainders(range, step) != Shape{0})
    forEachLength(getRemainder(range, step), buildBody);
}

void BoxBuilder::forEachLength(const Range &range, function_ref<void(Range)> buildBody) {
  if (range.lengths.empty())
    return forEachPiece(range, 1, buildBody);
  if (range.isExact())
    return buildBody(getRange(range.lower, range.maxLength));
  for (int64_t length : range.lengths)
    if (length > 0)
      buildIf(compare(Predicate::EQ, subtract(range.upper, range.lower), index(length)),
              [&] { buildBody(getRange(range.lower, length)); });
}

Shape BoxBuilder::countPieces(ArrayRef<Range> box, ArrayRef<Loop> loops) {
  return Shape(llvm::map_range(loops, [&](const Loop &loop) {
    return llvm::divideCeilSigned(box[loop.axis].maxLength, loop.step);
  }));
}

void BoxBuilder::distribute(Box box, ArrayRef<Loop> loops,
                            function_ref<void(const Box &, ArrayRef<Value>)> buildBody) {
  Shape counts = countPieces(box, loops);
  Loop::Kind kind = loops.empty() ? Loop::Parallel : loops.front().kind;
  forEachWorker(kind, countElements(counts), [&](Value worker) {
    Values turns = delinearize(worker, counts);
    // There are workers enough for the longest range. In a shorter one some have nothing to do.
    Value isIdle;
    for (auto [loop, turn] : llvm::zip(loops, turns)) {
      Range &range = box[loop.axis];
      Value start = add(range.lower, multiply(turn, loop.step));
      if (!range.isExact())
        isIdle = either(isIdle, compare(Predicate::UGE, start, range.upper));
      range = getPiece(range, start, loop.step);
    }
    if (isIdle)
      return buildIf(isIdle, {}, [&] { buildBody(box, turns); });
    buildBody(box, turns);
  });
}

void BoxBuilder::distribute(Box box, unsigned axis, Value length, Value count,
                            function_ref<void(const Box &, ArrayRef<Value>)> buildBody) {
  forEachTask(count, [&](Value task) {
    Value start = add(box[axis].lower, multiply(task, length));
    box[axis] = {start,
                 min(add(start, length), box[axis].upper),
                 std::max<int64_t>(box[axis].maxLength, 2),
                 {}};
    buildBody(box, task);
  });
}

void BoxBuilder::buildUnit(function_ref<void()> build) {
  buildRegion(create(scf::ExecuteRegion).getRegion(), {}, scf::Yield, [&](ArrayRef<Value>) {
    build();
    return Values();
  });
}

void BoxBuilder::forEachWorker(Loop::Kind, int64_t count, function_ref<void(Value)> buildBody) {
  if (count == 1)
    return buildUnit([&] { buildBody(index(0)); });
  forEachTask(index(count), buildBody);
}

void BoxBuilder::forEachTask(Value count, function_ref<void(Value)> buildBody) {
  Operation &loop = create(scf::Parallel, {index(0), count, index(1)});
  buildRegion(loop.getRegion(), indexType, scf::Reduce, [&](ArrayRef<Value> task) {
    buildUnit([&] { buildBody(task.front()); });
    return Values();
  });
}

Value BoxBuilder::allocateScratch(ArrayRef<Range> box, ElementType type) {
  constexpr int64_t MaxOnStack = 1 << 14; // A group may have a dozen such at once.
  Shape most(llvm::map_range(box, std::mem_fn(&Range::maxLength)));
  if (countElements(most) <= MaxOnStack)
    return allocate(memref::Alloca, getIndices(most), type);
  return allocate(memref::Alloc,
                  llvm::map_to_vector(box,
                                      [&](const Range &range) {
                                        return range.lengths.empty() ? getLength(range)
                                                                     : index(range.maxLength);
                                      }),
                  type);
}

void BoxBuilder::freeScratch(Value buffer) {
  if (getDefiningOp(buffer, memref::Alloc))
    create(memref::Dealloc, buffer);
}

/// Rows that lie a power of two apart compete for the same places in the cache. A spare line on
/// each spreads them out.
Value BoxBuilder::allocateStage(Shape shape, ElementType type) {
  int64_t line = CacheLineBytes / getInfo(type).bytes;
  if (shape.size() > 1 && shape.back() % (4 * line) == 0)
    shape.back() += line;
  return allocate(memref::Alloca, getIndices(shape), type);
}

} // namespace toy
