// Builds the inner loops of a schedule, from the outside in, and then the tile.
#include "ch5/schedule/Emitter.h"

#include "ch5/passes/Accesses.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

View getTarget(Nest nest) {
  return {.buffer = nest.getDestination(),
          .axes = nest.getParallelAxes(),
          .steps = nest.getSteps(),
          .offsets = nest.getOffsets()};
}

Emitter::Emitter(BoxBuilder &b, Nest nest, Schedule chosen, View target, const Totals *totals)
    : b(b), nest(nest), schedule(std::move(chosen)), element(nest.getElement()),
      reducing(nest.getReducingAxes()), target(std::move(target)), totals(totals) {
  this->target.isStreamed = schedule.streams;
  if (schedule.inner.empty())
    schedule.inner = getPlainLoops(nest);
  tileDepth = llvm::count_if(schedule.inner, std::not_fn(std::mem_fn(&Loop::isInTile)));
  vectorAxis = schedule.inner.empty() ? 0 : schedule.inner.back().axis;
}

static Box with(Box box, unsigned axis, const Range &range) {
  box[axis] = range;
  return box;
}

void Emitter::emit(const Box &box, size_t depth) {
  llvm::SaveAndRestore outerStages(staged);
  for (const Stage &each : schedule.stages)
    if (each.depth == depth)
      staged[std::next(nest.getBody().begin(), each.operation)->getResult()] = stage(each, box);
  if (llvm::any_of(schedule.stages, [&](const Stage &each) { return each.depth == depth; }))
    b.finishStages();

  if (totals || !revisitsTotals(box, depth))
    return emitLoop(box, depth);
  Totals started(b, nest, target, box);
  llvm::SaveAndRestore<const Totals *> noTotals(totals, &started);
  emitLoop(box, depth);
  started.finish();
}

/// The innermost loop keeps totals in registers, but its remainder is a second visit.
bool Emitter::revisitsTotals(const Box &box, size_t depth) const {
  if (depth < tileDepth && !reducing.contains(schedule.inner[depth].axis))
    return false;
  // A tile may take a range of unknown length one index at a time.
  for (auto [axis, range] : llvm::enumerate(box))
    if (reducing.contains(axis) && range.lengths.empty() &&
        (depth == tileDepth || axis != schedule.inner[depth].axis))
      return true;
  if (depth == tileDepth)
    return false;
  const Loop &loop = schedule.inner[depth];
  const Range &range = box[loop.axis];
  auto isWhole = [&](int64_t length) { return length % loop.step == 0; };
  bool hasRemainder =
      loop.step > 1 && (range.lengths.empty() || !llvm::all_of(range.lengths, isWhole));
  return depth + 1 < tileDepth || hasRemainder;
}

void Emitter::emitLoop(const Box &box, size_t depth) {
  if (depth == tileDepth)
    return withExactTile(box, std::nullopt, [&](const Box &exact) { emitTile(exact); });
  const Loop &loop = schedule.inner[depth];
  if (loop.kind != Loop::Serial)
    return emitDistributed(box, depth);
  const Range &range = box[loop.axis];
  auto emitPiece = [&](const Range &piece) { emit(with(box, loop.axis, piece), depth + 1); };
  ArrayRef<Loop> inside = ArrayRef(schedule.inner).take_front(tileDepth).drop_front(depth + 1);
  if (llvm::any_of(inside, [&](const Loop &other) { return other.axis == loop.axis; }))
    return b.forEachPiece(range, loop.step, emitPiece);

  // Its pieces are the sides of tiles, so a short one needs code of its own.
  if (inside.empty() && reducing.contains(loop.axis))
    withExactTile(box, loop.axis, [&](const Box &exact) { emitRegisterLoop(exact, loop); });
  else
    b.foldWholePieces(range, loop.step, {}, [&](const Range &piece, ArrayRef<Value>) {
      emitPiece(piece);
      return Values();
    });
  emitRemainder(range, loop, emitPiece);
}

/// If its length is not known, it is taken a vector at a time, and then an index at a time.
void Emitter::emitRemainder(const Range &range, const Loop &loop,
                            function_ref<void(Range)> emitPiece) {
  ArrayRef<Loop> tile = getTileLoops();
  bool hasSeveralVectors = tile.size() > 1 && tile.back().kind == Loop::Vector &&
                           tile.back().axis == loop.axis && tile.end()[-2].axis == loop.axis &&
                           tile.end()[-2].step < loop.step;
  if (!range.lengths.empty() || !hasSeveralVectors)
    return b.forRemainder(range, loop.step, emitPiece);
  Range rest = b.getRemainder(range, loop.step);
  b.foldWholePieces(rest, tile.end()[-2].step, {}, [&](const Range &piece, ArrayRef<Value>) {
    emitPiece(piece);
    return Values();
  });
  b.forRemainder(rest, tile.end()[-2].step, emitPiece);
}

/// Neighbouring loops of one kind share out the same workers.
void Emitter::emitDistributed(const Box &box, size_t depth) {
  ArrayRef<Loop> loops = ArrayRef(schedule.inner).drop_front(depth);
  loops = loops.take_while([&](const Loop &loop) { return loop.kind == loops.front().kind; });
  b.distribute(box, loops,
               [&](const Box &piece, ArrayRef<Value>) { emit(piece, depth + loops.size()); });
}

static int64_t getFirstStep(ArrayRef<Loop> loops, unsigned axis) {
  const Loop *first = llvm::find_if(loops, [&](const Loop &loop) { return loop.axis == axis; });
  return first == loops.end() || first->isInTile() ? 1 : first->step;
}

/// Fills a buffer with the staged value, at each point of `box` that gives it a different one.
View Emitter::stage(const Stage &stage, Box box) const {
  View view;
  for (const Loop &loop : stage.loops) {
    llvm::erase(view.axes, loop.axis);
    view.axes.push_back(loop.axis);
  }
  Shape shape;
  for (unsigned axis : view.axes) {
    shape.push_back(box[axis].maxLength);
    view.origin.push_back(box[axis].lower);
  }
  // If writer and reader cut the rows into the same panels, each panel is stored in one piece.
  int64_t width = shape.size() < 2 ? 1 : getFirstStep(stage.loops, view.axes.back());
  if (width > 1 && width < shape.back() &&
      width == getFirstStep(ArrayRef(schedule.inner).drop_front(stage.depth), view.axes.back())) {
    shape.insert(shape.begin(), llvm::divideCeilSigned(shape.back(), width));
    view.panel = shape.back() = width;
  }
  Value staging = std::next(nest.getBody().begin(), stage.operation)->getResult();
  view.buffer = b.allocateStage(shape, getElementType(staging.getType()));

  for (auto [axis, range] : llvm::enumerate(box))
    if (!llvm::is_contained(view.axes, axis))
      range = b.getRange(range.lower, 1);
  Emitter filler(b, nest, {.inner = stage.loops, .prefetch = schedule.prefetch}, view);
  filler.element = staging;
  filler.reducing = Axes();
  filler.emit(box);
  return view;
}

void Emitter::withExactTile(Box box, std::optional<unsigned> except,
                            function_ref<void(const Box &)> build) {
  for (unsigned axis : llvm::seq(nest.getRank())) {
    const Range &range = box[axis];
    if (axis == except || range.isExact())
      continue;
    auto goOn = [&](const Range &exact) { withExactTile(with(box, axis, exact), except, build); };
    if (!range.lengths.empty())
      return b.forEachLength(range, goOn);
    // It may have any length, but the longest is the likeliest: only a last batch is short.
    return b.buildIf(
        b.compare(Predicate::EQ, b.getLength(range), b.index(range.maxLength)),
        [&] { goOn(b.getRange(range.lower, range.maxLength)); },
        [&] { b.forEachLength(range, goOn); });
  }
  build(box);
}

/// For each cache line along the tile's first row.
void Emitter::prefetchAhead(const Box &box) {
  std::optional<Loop> ahead = schedule.prefetch;
  if (!ahead)
    return;
  int64_t line = CacheLineBytes / getElementBytes(element.getType());
  Value last = b.add(nest.getExtents()[ahead->axis], -1);
  for (int64_t offset = 0; offset < box[vectorAxis].maxLength; offset += line) {
    Box start = with(box, vectorAxis, b.getRange(b.add(box[vectorAxis].lower, offset), 1));
    Value index = b.min(b.add(start[ahead->axis].lower, ahead->step), last);
    Tile tile = getTile(with(start, ahead->axis, b.getRange(index, 1)));
    tile.prefetchReads(element);
    if (reducing.empty())
      tile.prefetchPlace(target);
  }
}

void Emitter::emitTile(const Box &box) {
  SmallVector<Point> points = getPoints(box, getTileLoops());
  if (!reducing.empty())
    return deliver(box, accumulate(box, getIdentities(points)));

  prefetchAhead(box);
  Tile tile = getTile(box);
  for (const Point &point : points)
    tile.store(tile.build(element, point), target, point);
}

/// The loop in which a reduction spends its time. It carries a total for each point of the tile.
void Emitter::emitRegisterLoop(const Box &box, const Loop &loop) {
  if (box[loop.axis].maxLength < loop.step)
    return;
  Box first = with(box, loop.axis, b.getRange(box[loop.axis].lower, loop.step));
  Values sums =
      b.foldWholePieces(box[loop.axis], loop.step, getIdentities(getPoints(first, getTileLoops())),
                        [&](const Range &piece, ArrayRef<Value> sofar) {
                          prefetchAhead(with(box, loop.axis, piece));
                          return accumulate(with(box, loop.axis, piece), Values(sofar));
                        });
  deliver(first, sums);
}

Values Emitter::getIdentities(ArrayRef<Point> points) {
  return Values(llvm::map_range(points, [&](const Point &point) {
    return b.broadcast(b.getIdentity(nest.getCombiner(), element.getType()), point.lanes);
  }));
}

Values Emitter::accumulate(const Box &box, Values sofar) {
  Tile tile = getTile(box);
  Operation *product =
      nest.getCombiner() == Combiner::Dot ? getDefiningOp(element, ops::Mul) : nullptr;
  for (auto [point, sum] : llvm::zip(getPoints(box, getTileLoops()), sofar)) {
    if (product)
      sum = b.apply(math::FMA, {tile.build(product->getOperand(BinaryOp::Lhs), point),
                                tile.build(product->getOperand(BinaryOp::Rhs), point), sum});
    else
      sum = b.combine(nest.getCombiner(), sum, tile.build(element, point));
  }
  return sofar;
}

/// Joins the sums of the points that belong to one result, and stores that or adds it to its total.
void Emitter::deliver(const Box &box, ArrayRef<Value> sums) {
  bool joinsLanes = reducing.contains(vectorAxis);
  std::map<Point, Values> results;
  for (auto [point, sum] : llvm::zip(getPoints(box, getTileLoops()), sums)) {
    Point result{point.offsets, joinsLanes ? 1 : point.lanes};
    for (auto [axis, offset] : llvm::enumerate(result.offsets))
      offset = reducing.contains(axis) ? 0 : offset;
    results[result].push_back(sum);
  }
  Tile tile = getTile(box);
  for (const auto &[point, parts] : results) {
    Value sum = combineAll(tile, parts, joinsLanes);
    if (totals)
      totals->add(sum, tile, point);
    else
      tile.store(sum, target, point);
  }
}

/// In pairs. Vectors are joined as vectors for as long as they have the same width, and so are the
/// two halves of the last.
Value Emitter::combineAll(Tile &tile, ArrayRef<Value> sums, bool joinsLanes) {
  Value sum = sums.front();
  if (sums.size() > 1) {
    bool areMixed = !llvm::all_equal(getTypes(sums));
    Value left = combineAll(tile, sums.take_front(sums.size() / 2), areMixed);
    Value right = combineAll(tile, sums.drop_front(sums.size() / 2), areMixed);
    sum = b.combine(nest.getCombiner(), left, right);
  }
  if (!joinsLanes || isFloat(sum.getType()))
    return sum;
  Values lanes;
  for (int64_t lane : llvm::seq(getLanes(sum.getType())))
    lanes.push_back(tile.extractLane(sum, lane));
  if (size_t half = lanes.size() / 2; half > 1 && lanes.size() % 2 == 0)
    return combineAll(
        tile,
        {tile.join(ArrayRef(lanes).take_front(half)), tile.join(ArrayRef(lanes).drop_front(half))},
        /*joinsLanes=*/true);
  return combineAll(tile, lanes, /*joinsLanes=*/false);
}

} // namespace toy
