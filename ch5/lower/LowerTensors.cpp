// Lowers the operations that make, rearrange and reduce tensors. Each rule answers one question:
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

static Value getPosition(Lowering &l, Indices indices, ArrayRef<int64_t> shape) {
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
  int64_t begin = op.getNumOperands() == 2 ? TypeQuery(op).getStaticInteger(0, "a bound") : 0;
  return generateResult(l, op, [&](Indices i) { return l.indexToFloat(l.add(i[0], begin)); });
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
    return l.read(l.get(op.getOperand()), Values(llvm::reverse(indices)));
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
    Values own = getOffsets(l, op, ranges);
    for (auto [index, range] : llvm::zip(own, ranges))
      if (!range.isDropped)
        index = l.add(index, indices.consume_front());
    return l.read(l.get(op.getOperand()), own);
  });
}

/// `tensor`, with `value` broadcast into a window of it.
static Value buildUpdate(Lowering &l, Value tensor, Value value, ArrayRef<Value> offsets,
                         ArrayRef<AxisRange> ranges) {
  if (ranges.empty())
    return l.readBroadcast(value, {});
  Shape sizes(llvm::map_range(ranges, [](const AxisRange &range) { return range.size; }));
  if (countElements(sizes) == 1)
    return l.createValue(nest::Insert, concatenate({tensor, l.readBroadcast(value, {})}, offsets),
                         tensor.getType());
  auto buildElement = [&](Indices indices) {
    Values kept;
    for (auto [index, range] : llvm::zip(indices, ranges))
      if (!range.isDropped)
        kept.push_back(index);
    return l.readBroadcast(value, kept);
  };
  return l.buildNest(l.getIndices(sizes), concatenate(tensor, offsets), buildElement)->getResult();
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

static Value buildReduction(Lowering &l, Operation &op, ArrayRef<int64_t> sizes, Axes axes,
                            Combiner combiner, Lowering::ElementBuilder buildElement) {
  Type type = l.lowerTypes(op.getResult().getType()).front();
  Nest nest = l.buildNest(l.getIndices(sizes), type, buildElement);
  l.makeReducing(nest, axes, combiner);
  return nest->getResult();
}

static LoweringRule reduceWith(Combiner combiner) {
  return [combiner](Lowering &l, Operation &op) -> Values {
    TypeQuery query(op);
    Value source = l.get(op.getOperand());
    if (query.getShape(0).empty())
      return {l.combine(combiner, l.getIdentity(combiner), source)};
    Axes axes =
        query.size() == 2 ? Axes::only(query.getAxis()) : Axes::below(query.getShape(0).size());
    return {buildReduction(l, op, query.getShape(0), axes, combiner,
                           [&](Indices indices) { return l.read(source, indices); })};
  };
}

static Values lowerMean(Lowering &l, Operation &op) {
  Value sum = reduceWith(Combiner::Sum)(l, op).front();
  int64_t count =
      countElements(getShape(op.getOperand())) / countElements(getShape(op.getResult()));
  return generateResult(l, op, [&](Indices indices) {
    return l.apply(ops::Div, {l.read(sum, indices), l.number(double(count))});
  });
}

static Values lowerMatMul(Lowering &l, Operation &op) {
  Value a = l.get(op.getOperand(BinaryOp::Lhs));
  Value b = l.get(op.getOperand(BinaryOp::Rhs));
  Shape sizes(getShape(op.getOperand(BinaryOp::Lhs)));
  unsigned shared = sizes.size() - 1;
  llvm::append_range(sizes, getShape(op.getOperand(BinaryOp::Rhs)).drop_front());
  return {buildReduction(l, op, sizes, Axes::only(shared), Combiner::Dot, [&](Indices indices) {
    return l.apply(ops::Mul, {l.read(a, indices.take_front(shared + 1)),
                              l.read(b, indices.drop_front(shared))});
  })};
}

void addTensorLowerings(LoweringRules &rules) {
  rules[&ops::Zeros] = fillWith(0);
  rules[&ops::Ones] = fillWith(1);
  rules[&ops::Range] = lowerRange;
  rules[&ops::Random] = lowerRandom;
  rules[&ops::Transpose] = lowerTranspose;
  rules[&ops::Reshape] = lowerReshape;
  rules[&ops::ReshapeTo] = lowerReshape;
  rules[&ops::Slice] = lowerSlice;
  rules[&ops::Update] = lowerUpdate;
  rules[&ops::Stack] = lowerStack;
  rules[&ops::MatMul] = lowerMatMul;
  rules[&ops::Sum] = reduceWith(Combiner::Sum);
  rules[&ops::Max] = reduceWith(Combiner::Max);
  rules[&ops::Min] = reduceWith(Combiner::Min);
  rules[&ops::Mean] = lowerMean;
}

} // namespace toy
