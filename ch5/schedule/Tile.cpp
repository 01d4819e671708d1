// Clones the region of a nest at the points of a tile, on scalars and on vectors.
#include "ch5/schedule/Tile.h"

#include "ch4/cloning/Cloning.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Outline.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

Values View::getPlace(BoxBuilder &b, ArrayRef<Value> indices) const {
  Values place = prefix;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    Value index = origin.empty() ? indices[axis] : b.subtract(indices[axis], origin[i]);
    place.push_back(offsets.empty() ? index : b.add(b.multiply(index, getStep(i)), offsets[i]));
  }
  if (panel > 0) {
    place.insert(place.begin(), b.apply(arith::DivUI, {place.back(), b.index(panel)}));
    place.back() = b.subtract(place.back(), b.multiply(place.front(), panel));
  }
  return place;
}

static void addPoints(Shape offsets, Shape lengths, ArrayRef<Loop> loops,
                      SmallVector<Point> &points) {
  if (loops.empty() || loops.front().kind == Loop::Vector) {
    points.push_back({offsets, loops.empty() ? 1 : lengths[loops.front().axis]});
    return;
  }
  auto [axis, step, kind] = loops.front();
  for (int64_t left = lengths[axis]; left > 0; left -= step, offsets[axis] += step) {
    lengths[axis] = std::min(left, step);
    addPoints(offsets, lengths, loops.drop_front(), points);
  }
}

SmallVector<Point> getPoints(ArrayRef<Range> box, ArrayRef<Loop> loops) {
  SmallVector<Point> points;
  Shape lengths(llvm::map_range(box, std::mem_fn(&Range::maxLength)));
  addPoints(Shape(box.size(), 0), lengths, loops, points);
  return points;
}

Tile::Tile(BoxBuilder &b, Nest nest, ArrayRef<Range> box, unsigned vectorAxis,
           const StagedValues &staged)
    : b(b), nest(nest), corner(llvm::map_range(box, std::mem_fn(&Range::lower))),
      vectorAxis(vectorAxis), staged(staged), axesUsed(findAxesUsed(nest)) {}

Value Tile::build(Value value, Point point) {
  // Points that differ only along axes that the value does not use share it.
  Axes used = axesUsed.lookup(value);
  for (auto [axis, offset] : llvm::enumerate(point.offsets))
    offset = used.contains(axis) ? offset : 0;
  if (auto found = built[value].find(point); found != built[value].end())
    return found->second;

  Value result = value;
  if (point.lanes > 1 && !used.contains(vectorAxis))
    result = b.broadcast(build(value, getLane(point, 0)), point.lanes);
  else if (staged.contains(value))
    result = load(staged.at(value), point);
  else if (point.lanes > 1)
    result = buildVector(value, point);
  else if (value.getParentBlock() == &nest.getBody())
    result = value.getDefiningOp()
                 ? buildScalar(*value.getDefiningOp(), point)
                 : b.add(corner[value.getIndex()], point.offsets[value.getIndex()]);
  return built[value][point] = result;
}

Value Tile::buildScalar(Operation &op, const Point &point) {
  IRMapping mapping;
  for (Value used : getCapturedValues(op))
    mapping.map(used, build(used, point));
  return b.insert(clone(op, mapping)).getResult();
}

/// Arithmetic on numbers and truths works on whole vectors, and neighbours load as one. All else,
/// such as the integers behind `range`, is done lane by lane.
Value Tile::buildVector(Value value, const Point &point) {
  Operation &op = *value.getDefiningOp();
  Builder::InsertionGuard guard(b);
  b.setLoc(op.getLoc());
  Type type = VectorType::get(b.getContext(), point.lanes, value.getType());
  auto buildOperands = [&](const Point &at) {
    return Values(
        llvm::map_range(op.getOperands(), [&](Value operand) { return build(operand, at); }));
  };
  if (op.is(memref::Load) && getAccess(op, *nest).getStride(nest.getIndex(vectorAxis)) == 1)
    return b.createValue(vector::Load, buildOperands(getLane(point, 0)), type);
  auto isLaneType = [&](Type type) { return isFloat(type) || type == b.i1; };
  if (op.getRegions().empty() && isLaneType(value.getType()) &&
      llvm::all_of(getTypes(op.getOperands()), isLaneType))
    return b.createValue(op.getDefinition(), buildOperands(point), type, op.getAttrs());
  return gather(point, [&](const Point &lane) { return build(value, lane); });
}

Value Tile::gather(const Point &point, function_ref<Value(const Point &)> buildLane) {
  Values lanes;
  for (int64_t lane : llvm::seq(point.lanes))
    lanes.push_back(buildLane(getLane(point, lane)));
  return join(lanes);
}

Value Tile::join(ArrayRef<Value> lanes) {
  return b.createValue(
      vector::FromElements, lanes,
      VectorType::get(b.getContext(), int64_t(lanes.size()), lanes.front().getType()));
}

Point Tile::getLane(Point point, int64_t lane) const {
  if (point.lanes > 1)
    point.offsets[vectorAxis] += lane;
  return {point.offsets};
}

Value Tile::extractLane(Value vector, int64_t lane) {
  return b.createValue(vector::Extract, vector, b.getScalarType(vector.getType()),
                       {{attr::Lane, b.getIntegerAttr(lane)}});
}

/// A tile lies within one panel, so its points are a fixed distance from its corner.
Values Tile::getPlace(const View &view, const Point &point) {
  Values place = view.getPlace(b, corner);
  for (auto [i, index] : llvm::enumerate(llvm::MutableArrayRef(place).take_back(view.axes.size())))
    index = b.add(index, point.offsets[view.axes[i]] * view.getStep(i));
  return place;
}

bool Tile::isContiguous(const View &view) const {
  Shape strides = getStrides(getShapeOf(view.buffer.getType()));
  size_t i = llvm::find(view.axes, vectorAxis) - view.axes.begin();
  return i < view.axes.size() && ArrayRef(strides).take_back(view.axes.size())[i] == 1 &&
         view.getStep(i) == 1;
}

Value Tile::load(const View &view, const Point &point) {
  if (point.lanes == 1)
    return b.load(view.buffer, getPlace(view, point));
  if (!isContiguous(view))
    return gather(point, [&](const Point &lane) { return load(view, lane); });
  return b.createValue(
      vector::Load, concatenate(view.buffer, getPlace(view, point)),
      VectorType::get(b.getContext(), point.lanes, b.getScalarType(view.buffer.getType())));
}

void Tile::store(Value element, const View &view, const Point &point) {
  if (point.lanes == 1 || isContiguous(view)) {
    Operation &store = b.store(element, view.buffer, getPlace(view, point));
    if (view.isStreamed)
      store.setAttr(attr::Nontemporal, UnitAttr::get(b.getContext()));
    return;
  }
  for (int64_t lane : llvm::seq(point.lanes))
    store(extractLane(element, lane), view, getLane(point, lane));
}

/// A place that is itself read, as in `take`, is left out: so far ahead, it may not be there yet.
void Tile::prefetchReads(Value value) {
  DenseSet<Value> fromMemory;
  auto comesFromMemory = [&](Value operand) { return fromMemory.contains(operand); };
  for (Operation &op : llvm::drop_end(nest.getBody()))
    if (op.is(memref::Load) || !op.getRegions().empty() || staged.contains(op.getResult()) ||
        llvm::any_of(op.getOperands(), comesFromMemory))
      fromMemory.insert(op.getResult());

  Point first{Shape(corner.size(), 0)};
  llvm::SetVector<Value> needed;
  needed.insert(value);
  for (Operation &op : llvm::reverse(llvm::drop_end(nest.getBody()))) {
    if (!needed.contains(op.getResult()) || staged.contains(op.getResult()))
      continue;
    needed.insert_range(op.getOperands());
    if (op.is(memref::Load) && axesUsed.lookup(op.getResult()).contains(vectorAxis) &&
        llvm::none_of(op.getOperands(), comesFromMemory))
      b.create(memref::Prefetch, Values(llvm::map_range(op.getOperands(), [&](Value operand) {
                 return build(operand, first);
               })));
  }
}

void Tile::prefetchPlace(const View &target) {
  if (target.origin.empty() && !target.isStreamed)
    b.create(memref::Prefetch,
             concatenate(target.buffer, getPlace(target, {Shape(corner.size(), 0)})));
}

} // namespace toy
