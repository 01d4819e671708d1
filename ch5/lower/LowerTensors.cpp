// Lowers the operations that make and rearrange tensors. Each rule answers one question:
// given the indices of an element of the result, where does it come from?
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/lower/Lowering.h"

#include <cmath>

namespace toy {

Value getPosition(Lowering &l, Indices indices, ArrayRef<Value> extents) {
  Value position = l.index(0);
  for (auto [axis, index] : llvm::enumerate(indices))
    position = l.add(position, l.multiply(index, l.getProduct(extents.drop_front(axis + 1))));
  return position;
}

static LoweringRule fillWith(double number) {
  return [number](Lowering &l, Operation &op) -> Values {
    Values extents = op.is(ops::ZerosLike) ? l.getExtentsOf(op) : l.getDimensions(op);
    return {l.generate(getTypeToMake(op), extents, [&](Indices) { return l.number(number); })};
  };
}

/// For `x[i : minimum(i + 64, n)]` that is 64, which the intervals of the two bounds cannot show.
static double findLongestBatch(Value from, Value to) {
  Operation *limit = getDefiningOp(to, arith::MinSI);
  for (Value end : limit ? limit->getOperands() : Values())
    if (Operation *sum = getDefiningOp(end, arith::AddI); sum && sum->getOperand() == from)
      if (std::optional<int64_t> length = getIntegerConstant(sum->getOperand(BinaryOp::Rhs)))
        return double(*length);
  return INFINITY;
}

Value countSteps(Lowering &l, WholeNumber from, WholeNumber to, int64_t step) {
  if (step < 0)
    std::swap(from, to);
  WholeNumber span{l.subtract(to.index, from.index), to.min - from.max, to.max - from.min};
  span.max = std::min(span.max, findLongestBatch(from.index, to.index));
  if (std::abs(step) == 1)
    return l.wholeNumbers.getExtent(span);
  Value count = l.divideRoundingUp(l.max(span.index, l.index(0)), l.index(std::abs(step)));
  return l.wholeNumbers.getExtent({count, 0, std::ceil(span.max / double(std::abs(step)))});
}

static Values lowerRange(Lowering &l, Operation &op) {
  TypeQuery query(op);
  WholeNumber begin =
      query.size() > 1 ? l.getWhole(op.getOperand(0)) : WholeNumber{l.index(0), 0, 0};
  int64_t step = query.size() > 2 ? query.getStep(2) : 1;
  Value count = countSteps(l, begin, l.getWhole(op.getOperand(query.size() > 1 ? 1 : 0)), step);
  l.checkCount(op, count);
  return {l.generate(op.getResult().getType(), count, [&](Indices i) {
    return l.indexToFloat(l.add(l.multiply(i[0], step), begin.index));
  })};
}

static Values lowerRandom(Lowering &l, Operation &op) {
  Value seed =
      l.createValue(arith::IndexCast, l.wholeNumbers.get(l.get(op.getOperand())).index, l.i64);
  Value first = l.apply(arith::AddI,
                        {l.apply(arith::MulI, {seed, l.integer(int64_t(1) << 32)}), l.integer(1)});
  Values extents = l.getDimensions(op, RandomOp::Dimensions);
  return {l.generate(op.getResult().getType(), extents, [&](Indices indices) {
    Value position = getPosition(l, indices, extents);
    Value z = l.apply(arith::AddI, {first, l.createValue(arith::IndexCast, position, l.i64)});
    for (RandomRound round : RandomRounds) {
      z = l.apply(arith::MulI, {z, l.integer(int64_t(round.multiplier))});
      z = l.apply(arith::XOrI, {z, l.apply(arith::ShRUI, {z, l.integer(round.shift)})});
    }
    Value bits = l.createValue(arith::SIToFP, l.apply(arith::ShRUI, {z, l.integer(11)}), l.f64);
    return l.apply(ops::Mul, {bits, l.number(0x1p-53)});
  })};
}

static Values lowerTranspose(Lowering &l, Operation &op) {
  SmallVector<unsigned> order = getPermutation(TypeQuery(op));
  Values from = l.getExtentsOf(op);
  Values extents(llvm::map_range(order, [&](unsigned axis) { return from[axis]; }));
  return {l.generate(op.getResult().getType(), extents, [&](Indices indices) {
    Values own(indices.size());
    for (auto [axis, index] : llvm::zip(order, indices))
      own[axis] = index;
    return l.read(l.get(op.getOperand()), own);
  })};
}

/// What a reshape is asked for. Those that are -1, or may be, are still open.
static SmallVector<WholeNumber> getAskedSizes(Lowering &l, Operation &op) {
  if (op.is(ops::ReshapeLike))
    return llvm::map_to_vector(l.getExtentsOf(op, BinaryOp::Rhs), WholeNumbers::getSize);
  if (op.is(ops::ReshapeTo))
    return llvm::map_to_vector(op.getOperands(ReshapeOp::Dimensions),
                               [&](Value size) { return l.getWhole(size); });
  return llvm::map_to_vector(getAskedShape(TypeQuery(op)), [&](int64_t size) {
    return WholeNumber{l.index(size), double(size), double(size)};
  });
}

/// Works out a -1, and checks that the counts agree. The product is taken in f64, which cannot
/// wrap.
static Values findNewExtents(Lowering &l, Operation &op) {
  SmallVector<WholeNumber> asked = getAskedSizes(l, op);
  Value count = l.getProduct(l.getExtentsOf(op));
  Value others = l.number(1);
  Value open = l.index(0);
  Values shown = l.getDynamicOf(op);
  for (auto [size, stated] : llvm::zip(asked, getAskedShape(TypeQuery(op)))) {
    if (size.min < -1)
      l.failWithSizesIf(l.compare(Predicate::SLT, size.index, l.index(-1)),
                        explainBadDimension(Dynamic), size.index);
    others = l.apply(ops::Mul, {others, l.apply(ops::Abs, l.indexToFloat(size.index))});
    open = size.min < 0 ? l.subtract(open, l.min(size.index, l.index(0))) : open;
    shown.append(stated == Dynamic ? 1 : 0, size.index);
  }
  if (!getIntegerConstant(open))
    l.failWithSizesIf(l.compare(Predicate::SLT, l.index(1), open), "only one size can be -1", {});

  Value left = l.apply(ops::Floor, l.apply(ops::Div, {l.indexToFloat(count), others}));
  Value filled = l.apply(arith::Select, {l.compare(Predicate::EQ, open, l.index(0)), others,
                                         l.apply(ops::Mul, {left, others})});
  l.failWithSizesIf(l.compare(Predicate::UNE, filled, l.indexToFloat(count)),
                    explainBadReshape(TypeQuery(op)), shown);
  Values extents;
  for (WholeNumber size : asked)
    extents.push_back(
        size.min >= 0 ? l.wholeNumbers.getExtent(size)
                      : l.apply(arith::Select, {l.compare(Predicate::SLT, size.index, l.index(0)),
                                                l.floatToIndex(left), size.index}));
  // The counts agree, but with a 0 among them the other sizes could be anything.
  l.checkCount(op, extents);
  return extents;
}

/// The axes that a reduction has left keep their order, and so their sizes.
static Values getKeptExtents(Lowering &l, Operation &op) {
  Values left = l.getDynamicOf(op);
  ArrayRef<Value> next = left;
  Values extents;
  for (int64_t size : getShape(op.getResult()))
    extents.push_back(size == Dynamic ? next.consume_front() : l.index(size));
  return extents;
}

/// If each axis of `from` is split into neighbouring axes of `to`, how many those are. Axes of size
/// 1 come and go freely. A product with a `?` in it is `?`, which is larger than any size.
static std::optional<Shape> countPieces(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  Shape counts;
  for (int64_t size : from) {
    size_t count = 0;
    while (count < to.size() && countElements(to.take_front(count)) < size)
      ++count;
    if (countElements(to.take_front(count)) != size)
      return std::nullopt;
    counts.push_back(int64_t(count));
    to = to.drop_front(count);
  }
  return countElements(to) == 1 ? std::optional(counts) : std::nullopt;
}

static Values lowerReshape(Lowering &l, Operation &op) {
  Value source = l.get(op.getOperand());
  ArrayRef<int64_t> from = getShape(op.getOperand());
  ArrayRef<int64_t> to = getShape(op.getResult());
  bool isStatic = !isDynamic(op.getOperand().getType()) && !isDynamic(op.getResult().getType());
  Values extents = isStatic || op.is(ops::KeepDims) ? getKeptExtents(l, op) : findNewExtents(l, op);
  // With several `?`, or beside a 0, equal shapes may still hide different sizes.
  bool doShapesTell = op.is(ops::KeepDims) || isStatic ||
                      (llvm::count(from, Dynamic) == 1 && countElements(from) != 0);
  if (doShapesTell && from == to)
    return {source};
  std::optional<Shape> pieces = doShapesTell ? countPieces(from, to) : std::nullopt;
  return {l.generate(op.getResult().getType(), extents, [&](Indices indices) {
    if (from.size() <= 1)
      return l.read(source, getPosition(l, indices, extents));
    if (!pieces)
      return l.createValue(nest::ExtractFlat, {source, getPosition(l, indices, extents)},
                           l.getScalarType(source.getType()));
    Values own;
    for (size_t first = 0; int64_t count : *pieces) {
      own.push_back(
          getPosition(l, indices.slice(first, count), ArrayRef(extents).slice(first, count)));
      first += count;
    }
    return l.read(source, own);
  })};
}

/// Only a `?` is left by now.
static Values lowerDim(Lowering &l, Operation &op) {
  return {l.wholeNumbers.materialize(
      WholeNumbers::getSize(l.getExtentsOf(op)[TypeQuery(op).getAxis()]))};
}

void addTensorLowerings(LoweringRules &rules) {
  rules[&ops::Dim] = lowerDim;
  rules[&ops::Zeros] = fillWith(0);
  rules[&ops::ZerosLike] = fillWith(0);
  rules[&ops::Ones] = fillWith(1);
  rules[&ops::Range] = lowerRange;
  rules[&ops::Random] = lowerRandom;
  rules[&ops::Transpose] = lowerTranspose;
  rules[&ops::Permute] = lowerTranspose;
  rules[&ops::Reshape] = lowerReshape;
  rules[&ops::ReshapeTo] = lowerReshape;
  rules[&ops::ReshapeLike] = lowerReshape;
  rules[&ops::KeepDims] = lowerReshape;
}

} // namespace toy
