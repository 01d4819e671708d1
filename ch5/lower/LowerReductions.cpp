// Lowers the operations that combine elements along an axis.
#include "ch2/dialect/TypeQuery.h"
#include "ch5/lower/Lowering.h"

#include <cmath>

namespace toy {

static Value buildReduction(Lowering &l, Type type, ArrayRef<Value> extents, Axes axes,
                            Combiner combiner, Lowering::ElementBuilder buildElement) {
  if (llvm::is_contained(Lowering::getShapeFor(extents), 0)) {
    Values kept;
    for (auto [axis, extent] : llvm::enumerate(extents))
      if (!axes.contains(axis))
        kept.push_back(extent);
    return l.generate(type, kept, [&](Indices) { return l.getIdentity(combiner, type); });
  }
  Nest nest = l.buildNest(extents, l.lowerTypes(type).front(), buildElement);
  l.makeReducing(nest, axes, combiner);
  return nest->getResult();
}

static Value countTerms(Lowering &l, Operation &op) {
  Values extents = l.getExtentsOf(op);
  return op.getNumOperands() == 1 ? l.getProduct(extents) : extents[TypeQuery(op).getAxis()];
}

static void checkForTerms(Lowering &l, Operation &op) {
  if (Value count = countTerms(l, op); getIntegerConstant(count).value_or(0) == 0)
    l.failWithSizesIf(l.compare(Predicate::EQ, count, l.index(0)), explainNoTerms(TypeQuery(op)),
                      l.getDynamicOf(op));
}

static LoweringRule reduceWith(Combiner combiner) {
  return [combiner](Lowering &l, Operation &op) -> Values {
    TypeQuery query(op);
    Value source = l.get(op.getOperand());
    if (query.getShape().empty())
      return {l.combine(combiner, l.getIdentity(combiner, source.getType()), source)};
    if (combiner != Combiner::Sum)
      checkForTerms(l, op);
    Axes axes =
        query.size() == 2 ? Axes::only(query.getAxis()) : Axes::below(query.getShape().size());
    return {buildReduction(l, op.getResult().getType(), l.getExtents(source), axes, combiner,
                           [&](Indices indices) { return l.read(source, indices); })};
  };
}

static Values lowerMean(Lowering &l, Operation &op) {
  Value sum = reduceWith(Combiner::Sum)(l, op).front();
  Value terms = countTerms(l, op);
  std::optional<int64_t> known = getIntegerConstant(terms);
  Value count = l.convert(known ? l.number(double(*known)) : l.indexToFloat(terms),
                          getElementType(sum.getType()));
  return {l.generate(op.getResult().getType(), l.getExtents(sum), [&](Indices indices) {
    return l.apply(ops::Div, {l.read(sum, indices), count});
  })};
}

namespace {
/// Looks for the first largest, or smallest, element along one axis.
struct Search {
  Value findFirst(ArrayRef<Value> extents, Lowering::ElementBuilder getElement) const;
  Value findFirstByChunks(ArrayRef<Value> extents, Lowering::ElementBuilder getElement) const;

  Values without(Indices list) const {
    return concatenate(list.take_front(axis), list.drop_front(axis + 1));
  }
  Values with(Indices list, Indices replacement) const {
    return concatenate(concatenate(list.take_front(axis), replacement), list.drop_front(axis + 1));
  }

  Lowering &l;
  unsigned axis;
  Combiner combiner;
  ElementType elementType;
  Type resultType;
};
} // namespace

/// The least position of an element that is the extreme one, or is NaN as that then is.
Value Search::findFirst(ArrayRef<Value> extents, Lowering::ElementBuilder getElement) const {
  Type type = TensorType::get(l.getContext(), getShapeOf(resultType), elementType);
  Value extremes = buildReduction(l, type, extents, Axes::only(axis), combiner, getElement);
  return buildReduction(
      l, resultType, extents, Axes::only(axis), Combiner::Min, [&](Indices indices) {
        Value element = getElement(indices);
        Value isExtreme = l.apply(
            arith::XOrI, {l.compare(Predicate::OEQ, element, l.read(extremes, without(indices))),
                          l.compare(Predicate::UNE, element, element)});
        return l.apply(arith::Select,
                       {isExtreme, l.indexToFloat(indices[axis]), l.number(INFINITY)});
      });
}

/// One quick pass finds the extreme of each chunk. Then only the winning chunk is searched.
Value Search::findFirstByChunks(ArrayRef<Value> extents,
                                Lowering::ElementBuilder getElement) const {
  Value size = extents[axis];
  auto most = int64_t(
      llvm::bit_ceil(uint64_t(std::clamp(std::sqrt(double(getUpperBound(size))), 32.0, 512.0))));
  Value length = l.min(size, l.index(most));
  Value lastStart = l.subtract(size, length); // The last chunk overlaps the one before it.
  auto getStart = [&](Value chunk) { return l.min(l.multiply(chunk, most), lastStart); };

  Values peakExtents = with(extents, l.divideRoundingUp(size, l.index(most)));
  Type peakType = TensorType::get(l.getContext(), Lowering::getShapeFor(peakExtents), elementType);
  Value peaks =
      buildReduction(l, peakType, with(extents, {peakExtents[axis], length}), Axes::only(axis + 1),
                     combiner, [&](Indices indices) {
                       return getElement(with(without(indices),
                                              l.add(getStart(indices[axis]), indices[axis + 1])));
                     });
  Value winners = findFirst(peakExtents, [&](Indices indices) { return l.read(peaks, indices); });
  auto getWinningStart = [&](Indices kept) {
    return getStart(l.floatToIndex(l.read(winners, kept)));
  };
  Value within = findFirst(with(extents, length), [&](Indices indices) {
    return getElement(with(indices, l.add(getWinningStart(without(indices)), indices[axis])));
  });
  return l.generate(resultType, without(extents), [&](Indices kept) {
    return l.apply(ops::Add, {l.indexToFloat(getWinningStart(kept)), l.read(within, kept)});
  });
}

static Values lowerPosition(Lowering &l, Operation &op) {
  constexpr int64_t LongAxis = 128;
  TypeQuery query(op);
  if (query.getShape().empty())
    return {l.number(0)};
  checkForTerms(l, op);
  Value source = l.get(op.getOperand());
  bool isFlat = query.size() == 1 && query.getShape().size() > 1;
  Values extents = isFlat ? Values{countTerms(l, op)} : l.getExtents(source);
  auto getElement = [&](Indices indices) {
    return isFlat ? l.createValue(nest::ExtractFlat, {source, indices.front()},
                                  l.getScalarType(source.getType()))
                  : l.read(source, indices);
  };
  Search search{l, query.getAxis(), op.is(ops::ArgMax) ? Combiner::Max : Combiner::Min,
                query.getElementType(), op.getResult().getType()};
  return {getUpperBound(extents[search.axis]) < LongAxis
              ? search.findFirst(extents, getElement)
              : search.findFirstByChunks(extents, getElement)};
}

/// Each element needs the one before it, so this is no nest.
static Values lowerCumSum(Lowering &l, Operation &op) {
  unsigned axis = TypeQuery(op).getAxis();
  Values extents = l.getExtentsOf(op);
  Values first(extents.size(), l.index(0));
  first[axis] = l.index(1);
  return l.buildLoops(first, extents, l.get(op.getOperand()), [&](Indices indices, Indices sums) {
    Values before(indices);
    before[axis] = l.add(before[axis], -1);
    Value sum = l.apply(ops::Add, {l.read(sums.front(), indices), l.read(sums.front(), before)});
    return Values{l.createValue(nest::Insert, concatenate({sums.front(), sum}, indices),
                                op.getResult().getType())};
  });
}

/// The axes are the batch, the rows, the one that is shared, and the columns.
static Values lowerMatMul(Lowering &l, Operation &op) {
  Value a = l.get(op.getOperand(BinaryOp::Lhs));
  Value b = l.get(op.getOperand(BinaryOp::Rhs));
  Type type = op.getResult().getType();
  Values extents = l.broadcastExtents(op, {BinaryOp::Lhs, BinaryOp::Rhs}, /*ignored=*/2);
  size_t batch = extents.size();
  llvm::append_range(extents, ArrayRef(l.getExtents(a)).take_back(2));
  Values right(ArrayRef(l.getExtents(b)).take_back(2));
  unsigned shared = extents.size() - 1;
  extents[shared] = std::ranges::min(extents[shared], right.front(), {}, getUpperBound);
  llvm::append_range(extents, llvm::drop_begin(right));
  l.checkCount(op, concatenate(ArrayRef(extents).take_front(shared), ArrayRef(right).drop_front()));

  return {buildReduction(l, type, extents, Axes::only(shared), Combiner::Dot, [&](Indices indices) {
    Values factors = {
        l.readBroadcast(a, indices.take_front(shared + 1)),
        l.readBroadcast(b, concatenate(indices.take_front(batch), indices.drop_front(shared)))};
    for (Value &factor : factors)
      factor = l.convert(factor, getElementType(type));
    return l.apply(ops::Mul, factors);
  })};
}

void addReductionLowerings(LoweringRules &rules) {
  rules[&ops::Sum] = reduceWith(Combiner::Sum);
  rules[&ops::Max] = reduceWith(Combiner::Max);
  rules[&ops::Min] = reduceWith(Combiner::Min);
  rules[&ops::Mean] = lowerMean;
  rules[&ops::ArgMax] = lowerPosition;
  rules[&ops::ArgMin] = lowerPosition;
  rules[&ops::CumSum] = lowerCumSum;
  rules[&ops::MatMul] = lowerMatMul;
}

} // namespace toy
