// Lowers the operations that combine elements along an axis.
#include "ch2/dialect/TypeQuery.h"
#include "ch5/lower/Lowering.h"

#include <cmath>

namespace toy {

using Indices = ArrayRef<Value>;

static Value buildReduction(Lowering &l, Operation &op, ArrayRef<int64_t> sizes, Axes axes,
                            Combiner combiner, Lowering::ElementBuilder buildElement) {
  Type type = l.lowerTypes(op.getResult().getType()).front();
  Nest nest = l.buildNest(l.getIndices(sizes), type, buildElement);
  l.makeReducing(nest, axes, combiner);
  return nest->getResult();
}

static Axes getReducedAxes(const TypeQuery &query) {
  return query.size() == 2 ? Axes::only(query.getAxis()) : Axes::below(query.getShape().size());
}

static LoweringRule reduceWith(Combiner combiner) {
  return [combiner](Lowering &l, Operation &op) -> Values {
    TypeQuery query(op);
    Value source = l.get(op.getOperand());
    if (query.getShape(0).empty())
      return {l.combine(combiner, l.getIdentity(combiner), source)};

    return {buildReduction(l, op, query.getShape(0), getReducedAxes(query), combiner,
                           [&](Indices indices) { return l.read(source, indices); })};
  };
}

static Values lowerMean(Lowering &l, Operation &op) {
  Value sum = reduceWith(Combiner::Sum)(l, op).front();
  int64_t count =
      countElements(getShape(op.getOperand())) / countElements(getShape(op.getResult()));
  return {l.generate(getShape(op.getResult()), [&](Indices indices) {
    return l.apply(ops::Div, {l.read(sum, indices), l.number(double(count))});
  })};
}

/// The least position of an element that is the extreme one, or is NaN as that then is.
static Values lowerPosition(Lowering &l, Operation &op) {
  TypeQuery query(op);
  if (query.getShape().empty())
    return {l.number(0)};
  Value extremes = reduceWith(op.is(ops::ArgMax) ? Combiner::Max : Combiner::Min)(l, op).front();
  return {buildReduction(
      l, op, query.getShape(), getReducedAxes(query), Combiner::Min, [&](Indices indices) {
        Values kept(indices);
        Value position =
            query.size() == 1 ? getPosition(l, indices, query.getShape()) : kept[query.getAxis()];
        kept.erase(kept.begin() + query.getAxis());
        Value element = l.read(l.get(op.getOperand()), indices);
        Value isExtreme =
            l.apply(arith::XOrI, {l.compare(Predicate::OEQ, element, l.read(extremes, kept)),
                                  l.compare(Predicate::UNE, element, element)});
        return l.apply(arith::Select, {isExtreme, l.indexToFloat(position), l.number(INFINITY)});
      })};
}

/// Each element needs the one before it, so this is no nest.
static Values lowerCumSum(Lowering &l, Operation &op) {
  unsigned axis = TypeQuery(op).getAxis();
  ArrayRef<int64_t> shape = getShape(op.getResult());
  Values first(shape.size(), l.index(0));
  first[axis] = l.index(1);
  return l.buildLoops(first, shape, l.get(op.getOperand()), [&](Indices indices, Indices sums) {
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
  Shape sizes = getBatch(TypeQuery(op));
  size_t batch = sizes.size();
  llvm::append_range(sizes, getShape(a).take_back(2));
  unsigned shared = sizes.size() - 1;
  llvm::append_range(sizes, getShape(b).take_back(2).drop_front());
  return {buildReduction(l, op, sizes, Axes::only(shared), Combiner::Dot, [&](Indices indices) {
    return l.apply(ops::Mul, {l.readBroadcast(a, indices.take_front(shared + 1)),
                              l.readBroadcast(b, concatenate(indices.take_front(batch),
                                                             indices.drop_front(shared)))});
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
