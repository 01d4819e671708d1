// Lowers the operations that make and rearrange tensors. Each rule answers one question:
// given the indices of an element of the result, where does it come from?
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/lower/Lowering.h"

namespace toy {

using Indices = ArrayRef<Value>;

static Values generateResult(Lowering &l, Operation &op, Lowering::ElementBuilder buildElement) {
  return {l.generate(getShape(op.getResult()), buildElement)};
}

Value getPosition(Lowering &l, Indices indices, ArrayRef<int64_t> shape) {
  Value position = l.index(0);
  for (auto [index, stride] : llvm::zip(indices, getStrides(shape)))
    position = l.add(position, l.multiply(index, stride));
  return position;
}

static LoweringRule fillWith(double number) {
  return [number](Lowering &l, Operation &op) {
    return generateResult(l, op, [&](Indices) { return l.number(number); });
  };
}

static Values lowerRange(Lowering &l, Operation &op) {
  TypeQuery query(op);
  int64_t begin = query.size() > 1 ? query.getStaticInteger(0, "a bound") : 0;
  int64_t step = query.size() > 2 ? query.getStep(2) : 1;
  return generateResult(
      l, op, [&](Indices i) { return l.indexToFloat(l.add(l.multiply(i[0], step), begin)); });
}

static Values lowerRandom(Lowering &l, Operation &op) {
  Value seed =
      l.createValue(arith::IndexCast, l.wholeNumbers.get(l.get(op.getOperand())).index, l.i64);
  Value first = l.apply(arith::AddI,
                        {l.apply(arith::MulI, {seed, l.integer(int64_t(1) << 32)}), l.integer(1)});
  return generateResult(l, op, [&](Indices indices) {
    Value position = getPosition(l, indices, getShape(op.getResult()));
    Value z = l.apply(arith::AddI, {first, l.createValue(arith::IndexCast, position, l.i64)});
    for (RandomRound round : RandomRounds) {
      z = l.apply(arith::MulI, {z, l.integer(int64_t(round.multiplier))});
      z = l.apply(arith::XOrI, {z, l.apply(arith::ShRUI, {z, l.integer(round.shift)})});
    }
    Value bits = l.createValue(arith::SIToFP, l.apply(arith::ShRUI, {z, l.integer(11)}), l.f64);
    return l.apply(ops::Mul, {bits, l.number(0x1p-53)});
  });
}

static Values lowerTranspose(Lowering &l, Operation &op) {
  return generateResult(l, op, [&](Indices indices) {
    Values own(indices.size());
    for (auto [axis, index] : llvm::zip(getPermutation(TypeQuery(op)), indices))
      own[axis] = index;
    return l.read(l.get(op.getOperand()), own);
  });
}

static Shape dropUnitAxes(ArrayRef<int64_t> shape) {
  return llvm::filter_to_vector<4>(shape, [](int64_t size) { return size != 1; });
}

static Values lowerReshape(Lowering &l, Operation &op) {
  Value source = l.get(op.getOperand());
  ArrayRef<int64_t> from = getShape(op.getOperand());
  ArrayRef<int64_t> to = getShape(op.getResult());
  if (from == to)
    return {source};
  return generateResult(l, op, [&](Indices indices) {
    if (from.size() > 1 && dropUnitAxes(from) != dropUnitAxes(to))
      return l.createValue(nest::ExtractFlat, {source, getPosition(l, indices, to)}, l.f64);
    if (from.size() <= 1)
      return l.read(source, getPosition(l, indices, to));
    // Only axes of size 1 come and go, so the other indices carry over in order.
    Values own;
    size_t next = 0;
    for (int64_t size : from) {
      while (size != 1 && to[next] == 1)
        ++next;
      own.push_back(size == 1 ? l.index(0) : indices[next++]);
    }
    return l.read(source, own);
  });
}

static Values getOffsets(Lowering &l, Operation &op, ArrayRef<AxisRange> ranges) {
  Values offsets;
  for (const AxisRange &range : ranges)
    offsets.push_back(range.startOperand
                          ? l.wholeNumbers.get(l.get(op.getOperand(*range.startOperand))).index
                          : l.index(range.start));
  return offsets;
}

static Values lowerSlice(Lowering &l, Operation &op) {
  SmallVector<AxisRange> ranges = getRanges(TypeQuery(op));
  return generateResult(l, op, [&](Indices indices) {
    Values own;
    for (auto [offset, range] : llvm::zip(getOffsets(l, op, ranges), ranges)) {
      Value index = range.isDropped ? l.index(0) : indices.consume_front();
      if (!range.isNew)
        own.push_back(l.add(offset, l.multiply(index, range.step)));
    }
    return l.read(l.get(op.getOperand()), own);
  });
}

/// `tensor`, with `value` broadcast into a window of it.
static Value buildUpdate(Lowering &l, Value tensor, Value value, ArrayRef<Value> offsets,
                         ArrayRef<AxisRange> ranges) {
  Values window = {tensor};
  Shape sizes;
  SmallVector<Attribute> steps;
  for (auto [offset, range] : llvm::zip(offsets, ranges)) {
    if (range.isNew)
      continue;
    window.push_back(offset);
    sizes.push_back(range.size);
    steps.push_back(l.getIntegerAttr(range.step));
  }
  if (sizes.empty())
    return l.readBroadcast(value, {});
  if (countElements(sizes) == 1) {
    window.insert(window.begin() + nest::InsertOp::Element, l.readBroadcast(value, {}));
    return l.createValue(nest::Insert, window, tensor.getType());
  }

  Nest update = l.buildNest(l.getIndices(sizes), window, [&](Indices indices) {
    Values kept;
    for (const AxisRange &range : ranges)
      if (Value index = range.isNew ? l.index(0) : indices.consume_front(); !range.isDropped)
        kept.push_back(index);
    return l.readBroadcast(value, kept);
  });
  if (llvm::any_of(ranges, [](const AxisRange &range) { return range.step != 1; }))
    update->setAttr(attr::Steps, ArrayAttr::get(l.getContext(), steps));
  return update->getResult();
}

static Values lowerUpdate(Lowering &l, Operation &op) {
  SmallVector<AxisRange> ranges = getRanges(TypeQuery(op));
  return {buildUpdate(l, l.get(op.getOperand(UpdateOp::Tensor)),
                      l.get(op.getOperand(UpdateOp::NewPart)), getOffsets(l, op, ranges), ranges)};
}

static Values lowerStack(Lowering &l, Operation &op) {
  SmallVector<AxisRange> row = {{.isDropped = true}};
  for (int64_t size : getShape(op.getOperand()))
    row.push_back({.size = size});
  Values offsets(row.size(), l.index(0));
  Value result = l.createValue(nest::Empty, {}, op.getResult().getType());
  for (auto [i, value] : llvm::enumerate(l.getAll(op.getOperands()))) {
    offsets.front() = l.index(int64_t(i));
    result = buildUpdate(l, result, value, offsets, row);
  }
  return {result};
}

static Values lowerConcat(Lowering &l, Operation &op) {
  unsigned axis = TypeQuery(op).getAxis(op.getNumOperands() - 1);
  Value result = l.createValue(nest::Empty, {}, op.getResult().getType());
  Values offsets(getShape(result).size(), l.index(0));
  Values parts = l.getAll(op.getOperands());
  for (Value part : llvm::drop_end(parts)) {
    auto ranges =
        llvm::map_to_vector(getShape(part), [](int64_t size) { return AxisRange{.size = size}; });
    result = buildUpdate(l, result, part, offsets, ranges);
    offsets[axis] = l.add(offsets[axis], getShape(part)[axis]);
  }
  return {result};
}

/// A nest cannot fail, so a loop checks all the ids first.
static Values lowerTake(Lowering &l, Operation &op) {
  unsigned axis = TypeQuery(op).getAxis(TakeOp::Axis);
  int64_t size = getShape(op.getOperand())[axis];
  Value ids = l.get(op.getOperand(TakeOp::Ids));
  ArrayRef<int64_t> idShape = getShape(op.getOperand(TakeOp::Ids));
  l.buildLoops(Values(idShape.size(), l.index(0)), idShape, {}, [&](Indices indices, Indices) {
    checkIndex(l, l.read(ids, indices), size);
    return Values();
  });
  return generateResult(l, op, [&](Indices indices) {
    Value id = l.floatToIndex(l.read(ids, indices.slice(axis, idShape.size())));
    Values own = concatenate(indices.take_front(axis),
                             wrapIfNegative(l, {id, -double(size), double(size)}, size));
    return l.read(l.get(op.getOperand()),
                  concatenate(own, indices.drop_front(axis + idShape.size())));
  });
}

void addTensorLowerings(LoweringRules &rules) {
  rules[&ops::Zeros] = fillWith(0);
  rules[&ops::ZerosLike] = fillWith(0);
  rules[&ops::Ones] = fillWith(1);
  rules[&ops::Range] = lowerRange;
  rules[&ops::Random] = lowerRandom;
  rules[&ops::Transpose] = lowerTranspose;
  rules[&ops::Permute] = lowerTranspose;
  rules[&ops::Reshape] = lowerReshape;
  rules[&ops::ReshapeTo] = lowerReshape;
  rules[&ops::KeepDims] = lowerReshape;
  rules[&ops::Slice] = lowerSlice;
  rules[&ops::Update] = lowerUpdate;
  rules[&ops::Stack] = lowerStack;
  rules[&ops::Concat] = lowerConcat;
  rules[&ops::Take] = lowerTake;
}

} // namespace toy
