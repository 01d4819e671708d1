// Lowers the operations that read or write a part of a tensor, and those that put parts together.
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/lower/Lowering.h"

namespace toy {

namespace {
/// An AxisRange, with values for its start and its size.
struct Part {
  Value start;
  Value extent;
  int64_t step = 1;
  bool isNew = false;
  bool isDropped = false;
};
} // namespace

/// The same steps as the type rule takes for a static slice. No check is built that cannot fail.
static Part lowerLateSlice(Lowering &l, Operation &op, const AxisRange &range, unsigned axis) {
  TypeQuery query(op);
  WholeNumber size = WholeNumbers::getSize(l.getExtentsOf(op)[axis]);
  WholeNumber last =
      range.step > 0 ? size : WholeNumber{l.add(size.index, -1), size.min - 1, size.max - 1};
  Value isBad;
  Values shown;
  auto getBound = [&](std::optional<unsigned> operand, WholeNumber missing) {
    if (!operand)
      return missing;
    WholeNumber given = l.getWhole(op.getOperand(*operand));
    shown.append(query.getInteger(*operand) == Dynamic ? 1 : 0, given.index);
    WholeNumber bound = wrapIfNegative(l, given, size);
    if (bound.min < 0 || bound.max > last.min)
      isBad = l.either(isBad, l.compare(Predicate::UGE, bound.index, l.add(last.index, 1)));
    return WholeNumber{bound.index, std::max(bound.min, 0.0), std::min(bound.max, last.max)};
  };
  WholeNumber lower =
      getBound(range.subscript.lower, range.step > 0 ? WholeNumber{l.index(0), 0, 0} : last);
  WholeNumber upper =
      getBound(range.subscript.upper, range.step > 0 ? size : WholeNumber{l.index(-1), -1, -1});
  shown.append(query.getShape()[axis] == Dynamic ? 1 : 0, size.index);
  l.failWithSizesIf(isBad, explainBadSlice(query, range.subscript, query.getShape()[axis]),
                    concatenate(shown, l.getDynamicOf(op)));
  return {lower.index,
          range.size == Dynamic ? countSteps(l, lower, upper, range.step) : l.index(range.size),
          range.step};
}

static SmallVector<Part> lowerRanges(Lowering &l, Operation &op) {
  SmallVector<Part> parts;
  for (unsigned axis = 0; const AxisRange &range : getRanges(TypeQuery(op))) {
    if (range.isLate) {
      parts.push_back(lowerLateSlice(l, op, range, axis++));
      continue;
    }
    Value start = range.startOperand ? l.getWhole(op.getOperand(*range.startOperand)).index
                                     : l.index(range.start);
    Value extent = range.size == Dynamic ? Value() : l.index(range.size);
    if (!extent && range.subscript.upper) {
      WholeNumber length = l.getWhole(op.getOperand(*range.subscript.upper));
      length.max = std::min(length.max, WholeNumbers::getSize(l.getExtentsOf(op)[axis]).max);
      extent = l.wholeNumbers.getExtent(length);
    }
    parts.push_back({start, extent, range.step, range.isNew, range.isDropped});
    axis += range.isNew ? 0 : 1;
  }
  return parts;
}

static Values getKeptExtents(ArrayRef<Part> parts) {
  Values extents;
  for (const Part &part : parts)
    if (!part.isDropped)
      extents.push_back(part.extent);
  return extents;
}

static Values lowerSlice(Lowering &l, Operation &op) {
  SmallVector<Part> parts = lowerRanges(l, op);
  return {l.generate(op.getResult().getType(), getKeptExtents(parts), [&](Indices indices) {
    Values own;
    for (const Part &part : parts) {
      Value index = part.isDropped ? l.index(0) : indices.consume_front();
      if (!part.isNew)
        own.push_back(l.add(part.start, l.multiply(index, part.step)));
    }
    return l.read(l.get(op.getOperand()), own);
  })};
}

/// `tensor`, with `value` broadcast into a window of it.
static Value buildUpdate(Lowering &l, Value tensor, Value value, ArrayRef<Part> parts) {
  Values window = {tensor};
  Values extents;
  SmallVector<Attribute> steps;
  for (const Part &part : parts) {
    if (part.isNew)
      continue;
    window.push_back(part.start);
    extents.push_back(part.extent);
    steps.push_back(l.getIntegerAttr(part.step));
  }
  auto read = [&](Indices indices) {
    return l.convert(l.readBroadcast(value, indices), getElementType(tensor.getType()));
  };
  int64_t count = countElements(Lowering::getShapeFor(extents));
  if (count == 0 || extents.empty())
    return count == 0 ? tensor : read({});
  if (count == 1) {
    window.insert(window.begin() + nest::InsertOp::Element, read({}));
    return l.createValue(nest::Insert, window, tensor.getType());
  }
  Nest update = l.buildNest(extents, window, [&](Indices indices) {
    Values kept;
    for (const Part &part : parts)
      if (Value index = part.isNew ? l.index(0) : indices.consume_front(); !part.isDropped)
        kept.push_back(index);
    return read(kept);
  });
  if (llvm::any_of(parts, [](const Part &part) { return part.step != 1; }))
    update->setAttr(attr::Steps, ArrayAttr::get(l.getContext(), steps));
  return update->getResult();
}

static void checkAssignment(Lowering &l, Operation &op, ArrayRef<Part> parts) {
  Values shown = l.getDynamicOf(op, UpdateOp::NewPart);
  for (auto [range, part] : llvm::zip(getRanges(TypeQuery(op)), parts))
    shown.append(range.size == Dynamic ? 1 : 0, part.extent);
  Values place = getKeptExtents(parts);
  Values value = l.getExtentsOf(op, UpdateOp::NewPart);
  Value isBad;
  for (auto [room, extent, size] :
       llvm::zip(llvm::reverse(place), llvm::reverse(value),
                 llvm::reverse(getShape(op.getOperand(UpdateOp::NewPart)))))
    isBad = size == 1 ? isBad : l.either(isBad, l.differ(room, extent));
  if (isBad)
    l.failWithSizesIf(isBad, explainBadAssignment(TypeQuery(op)), shown);
}

static Values lowerUpdate(Lowering &l, Operation &op) {
  SmallVector<Part> parts = lowerRanges(l, op);
  checkAssignment(l, op, parts);
  return {buildUpdate(l, l.get(op.getOperand(UpdateOp::Tensor)),
                      l.get(op.getOperand(UpdateOp::NewPart)), parts)};
}

static SmallVector<Part> getWholeParts(Lowering &l, ArrayRef<Value> extents) {
  return llvm::map_to_vector(extents, [&](Value extent) { return Part{l.index(0), extent}; });
}

static Values lowerStack(Lowering &l, Operation &op) {
  Values extents = concatenate(l.index(op.getNumOperands()), l.getExtentsOf(op));
  l.checkCount(op, extents);
  Value result = l.createEmpty(op.getResult().getType(), extents);
  SmallVector<Part> row = getWholeParts(l, l.getExtents(result));
  for (auto [i, value] : llvm::enumerate(l.getAll(op.getOperands()))) {
    row.front() = {.start = l.index(int64_t(i)), .extent = l.index(1), .isDropped = true};
    result = buildUpdate(l, result, value, row);
  }
  return {result};
}

static Values lowerConcat(Lowering &l, Operation &op) {
  unsigned count = op.getNumOperands() - 1;
  unsigned axis = TypeQuery(op).getAxis(count);
  Values starts;
  WholeNumber total{l.index(0), 0, 0};
  for (unsigned i : llvm::seq(count)) {
    WholeNumber length = WholeNumbers::getSize(l.getExtentsOf(op, i)[axis]);
    starts.push_back(total.index);
    total = {l.add(total.index, length.index), total.min + length.min, total.max + length.max};
  }
  Values extents = l.getExtentsOf(op);
  extents[axis] = l.wholeNumbers.getExtent(total);
  l.checkCount(op, extents);

  Value result = l.createEmpty(op.getResult().getType(), extents);
  SmallVector<Part> parts = getWholeParts(l, l.getExtents(result));
  for (auto [i, start] : llvm::enumerate(starts)) {
    parts[axis] = {start, l.getExtentsOf(op, i)[axis]};
    result = buildUpdate(l, result, l.get(op.getOperand(i)), parts);
  }
  return {result};
}

/// A nest cannot fail, so a loop checks all the ids first.
static Values lowerTake(Lowering &l, Operation &op) {
  unsigned axis = TypeQuery(op).getAxis(TakeOp::Axis);
  Values from = l.getExtentsOf(op);
  Value ids = l.get(op.getOperand(TakeOp::Ids));
  Values idExtents = l.getExtents(ids);
  Values extents = concatenate(concatenate(ArrayRef(from).take_front(axis), idExtents),
                               ArrayRef(from).drop_front(axis + 1));
  if (from.size() > 1)
    l.checkCount(op, extents);
  l.buildLoops(Values(idExtents.size(), l.index(0)), idExtents, {}, [&](Indices indices, Indices) {
    checkIndex(l, l.read(ids, indices), from[axis]);
    return Values();
  });

  WholeNumber size = WholeNumbers::getSize(from[axis]);
  return {l.generate(op.getResult().getType(), extents, [&](Indices indices) {
    Value id = l.floatToIndex(l.read(ids, indices.slice(axis, idExtents.size())));
    Values own = concatenate(indices.take_front(axis),
                             wrapIfNegative(l, {id, -size.max, size.max}, size).index);
    return l.read(l.get(op.getOperand()),
                  concatenate(own, indices.drop_front(axis + idExtents.size())));
  })};
}

void addSubscriptLowerings(LoweringRules &rules) {
  rules[&ops::Slice] = lowerSlice;
  rules[&ops::Update] = lowerUpdate;
  rules[&ops::Stack] = lowerStack;
  rules[&ops::Concat] = lowerConcat;
  rules[&ops::Take] = lowerTake;
}

} // namespace toy
