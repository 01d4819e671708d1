// The derivatives of the operations that move or combine elements. Each sends the adjoint back the
// way that the elements came.
#include "ch2/dialect/TypeQuery.h"
#include "ch4/grad/Reverser.h"

namespace toy {

//===--- Parts ---===//

/// A read adds to one part of the adjoint, in place. Zeros with that part set, added to the whole,
/// would make a loop over the elements quadratic.
static Value ofSlice(Step &s) {
  s.reverser.accumulate(s.op.getOperand(), s.reverser.primals.recallSubscripts(s.op), s.adjoint);
  return {};
}

/// In `x[i] += v` or `x[i] -= v`, the addition or the subtraction.
static Operation *findIncrement(Operation &update) {
  Value part = update.getOperand(UpdateOp::NewPart);
  Operation *sum = part.getDefiningOp();
  if (!sum || !(sum->is(ops::Add) || sum->is(ops::Sub)) || sum->getBlock() != update.getBlock())
    return nullptr;
  Operation *read = getDefiningOp(sum->getOperand(BinaryOp::Lhs), ops::Slice);
  auto areSame = [](Value a, Value b) { return getUnchecked(a) == getUnchecked(b); };
  bool isSamePart = read && read->getOperand() == update.getOperand() &&
                    read->getAttrs() == update.getAttrs() &&
                    read->getResult().getType() == part.getType() &&
                    llvm::equal(read->getOperands(SliceOp::Bounds),
                                update.getOperands(UpdateOp::Bounds), areSame);
  return isSamePart ? sum : nullptr;
}

/// The new part takes its piece of the adjoint. The old elements there were overwritten, and get 0,
/// unless they were only added to.
static void reverseUpdate(Reverser &r, Operation &op) {
  AdjointBuilder &b = r.builder;
  Value adjoint = r.take(op.getResult());
  SubscriptList place = b.check(adjoint, r.primals.recallSubscripts(op));
  r.primals.undo(op);
  Operation *increment = findIncrement(op);
  Value part = increment ? increment->getOperand(BinaryOp::Rhs) : op.getOperand(UpdateOp::NewPart);
  if (r.activity.isActive(part)) {
    Value piece = b.fit(b.slice(adjoint, place), getTensorType(part));
    r.accumulate(part, increment && increment->is(ops::Sub) ? b.negate(piece) : piece);
  }
  if (r.activity.isActive(op.getOperand()))
    r.accumulate(op.getOperand(), increment ? adjoint : b.update(adjoint, place, b.number(0)));
}

static Value ofStack(Step &s) {
  SubscriptList row;
  row.add(Subscript::Index, s.builder.number(s.index));
  return s.builder.slice(s.adjoint, s.builder.check(s.adjoint, row));
}

static void reverseConcat(Reverser &r, Operation &op) {
  Value adjoint = r.take(op.getResult());
  unsigned parts = op.getNumOperands() - 1;
  unsigned axis = TypeQuery(op).getAxis(parts);
  Value end = r.builder.number(0);
  for (unsigned i : llvm::seq(parts)) {
    Value part = op.getOperand(i);
    Value start = std::exchange(end, r.builder.add(end, r.primals.recallSizes(part)[axis]));
    if (!r.activity.isActive(part))
      continue;
    SubscriptList stretch = skipAxes(axis);
    stretch.add(Subscript::Slice, start, end);
    r.accumulate(part, r.builder.fit(r.builder.slice(adjoint, stretch), getTensorType(part)));
  }
}

/// A loop over each axis of the ids, since one id may come many times. `at` are their variables.
static void scatter(Step &s, Value ids, unsigned axis, const Values &at) {
  AdjointBuilder &b = s.builder;
  Value tensor = s.op.getOperand(TakeOp::Tensor);
  if (at.size() < getShape(ids).size()) {
    Operation &loop = b.createFor(b.getSize(ids, at.size()), s.reverser.take(tensor));
    b.buildBody(loop, [&](ArrayRef<Value> arguments) {
      s.reverser.accumulate(tensor, arguments.back());
      scatter(s, ids, axis, concatenate(at, arguments.front()));
      return Values{s.reverser.take(tensor)};
    });
    return s.reverser.accumulate(tensor, loop.getResult());
  }
  auto read = [&](Value whole, SubscriptList list) {
    for (Value index : at)
      list.add(Subscript::Index, index);
    return b.slice(whole, b.check(whole, list));
  };
  SubscriptList place = skipAxes(axis);
  place.add(Subscript::Index, read(ids, {}));
  s.reverser.accumulate(tensor, place, read(s.adjoint, skipAxes(axis)));
}

static Value ofTake(Step &s) {
  scatter(s, s.operand(TakeOp::Ids), TypeQuery(s.op).getAxis(TakeOp::Axis), {});
  return {};
}

//===--- Rearranging ---===//

/// A scalar may have filled the shape, and that is a broadcast.
static Value ofReshape(Step &s) {
  Values sizes = s.sizes();
  return sizes.empty() ? s.adjoint : s.builder.build(ops::ReshapeTo, concatenate(s.adjoint, sizes));
}

static Value permute(AdjointBuilder &b, Value tensor, ArrayRef<unsigned> order) {
  if (llvm::is_sorted(llvm::reverse(order)))
    return b.build(ops::Transpose, tensor);
  Values operands = {tensor};
  for (unsigned axis : order)
    operands.push_back(b.number(axis));
  return b.build(ops::Permute, operands);
}

static Value ofTranspose(Step &s) {
  SmallVector<unsigned> order = getPermutation(TypeQuery(s.op));
  SmallVector<unsigned> inverse(order.size());
  for (auto [place, axis] : llvm::enumerate(order))
    inverse[axis] = place;
  return permute(s.builder, s.adjoint, inverse);
}

//===--- Reductions ---===//

static bool hasAxis(Step &s) { return s.op.getNumOperands() > ReductionOp::Axis; }

/// Makes something that is shaped like the result broadcast against the operand.
static Value restoreAxis(Step &s, Value reduced) {
  unsigned axis = hasAxis(s) ? TypeQuery(s.op).getAxis() : 0;
  return axis == 0 ? reduced : s.builder.addAxis(reduced, axis);
}

static Value multiplyAll(AdjointBuilder &b, ArrayRef<Value> sizes) {
  Value product = sizes.empty() ? b.number(1) : sizes.consume_front();
  for (Value size : sizes)
    product = b.make(ops::Mul, {product, size});
  return product;
}

static Value ofSum(Step &s) { return s.builder.spread(restoreAxis(s, s.adjoint), s.sizes()); }

static Value ofMean(Step &s) {
  Values sizes = s.sizes();
  Value count = hasAxis(s) ? sizes[TypeQuery(s.op).getAxis()] : multiplyAll(s.builder, sizes);
  Value each = s.builder.fit(s.make(ops::Div, {s.adjoint, count}), getTensorType(s.adjoint));
  return s.builder.spread(restoreAxis(s, each), sizes);
}

/// Ties share equally.
static Value ofMaxOrMin(Step &s) {
  Value wins = s.make(ops::Eq, {s.own(), restoreAxis(s, s.result())});
  Value ties = hasAxis(s) ? s.make(ops::Sum, {wins, s.operand(ReductionOp::Axis)})
                          : s.make(ops::Sum, {wins});
  return s.make(ops::Where, {wins, restoreAxis(s, s.make(ops::Div, {s.adjoint, ties})), 0.0});
}

/// An element goes into every sum from its own on.
static Value ofCumSum(Step &s) {
  SubscriptList backwards = skipAxes(TypeQuery(s.op).getAxis());
  backwards.add(Subscript::Slice, {}, {}, s.builder.number(-1));
  Value sums =
      s.make(ops::CumSum, {s.builder.slice(s.adjoint, backwards), s.operand(ReductionOp::Axis)});
  return s.builder.slice(sums, backwards);
}

//===--- Products ---===//

static Value swapLastAxes(AdjointBuilder &b, Value tensor) {
  auto order = llvm::to_vector(llvm::seq<unsigned>(getShape(tensor).size()));
  std::swap(order.end()[-1], order.end()[-2]);
  return permute(b, tensor, order);
}

/// A batch of matrices, as one tall one.
static Value stackRows(AdjointBuilder &b, Value batch) {
  Values sizes;
  for (size_t axis : llvm::seq(getShape(batch).size()))
    sizes.push_back(b.getSize(batch, axis));
  Value columns = sizes.pop_back_val();
  return sizes.size() == 1 ? batch
                           : b.make(ops::ReshapeTo, {batch, multiplyAll(b, sizes), columns});
}

/// For `a @ v` and `v @ b`. The share of the matrix is an outer product.
static Value ofProductWithVector(Step &s, bool isOwnVector) {
  AdjointBuilder &b = s.builder;
  bool isLeft = s.index == BinaryOp::Lhs;
  Value other = s.other();
  size_t rank = getShape(s.adjoint).size();
  if (rank == 0)
    return s.chain(other);
  if (!isOwnVector)
    return isLeft ? b.chain(b.addAxis(s.adjoint, rank), other)
                  : b.chain(b.addAxis(s.adjoint, rank - 1), b.addAxis(other, 1));
  if (rank == 1)
    return isLeft ? s.make(ops::MatMul, {other, s.adjoint})
                  : s.make(ops::MatMul, {s.adjoint, other});
  return s.make(ops::MatMul,
                {b.addAxis(s.adjoint, rank - 1), isLeft ? swapLastAxes(b, other) : other});
}

static Value ofMatMul(Step &s) {
  AdjointBuilder &b = s.builder;
  size_t ownRank = getShape(s.op.getOperand(s.index)).size();
  if (ownRank == 1 || getShape(s.op.getOperand(1 - s.index)).size() == 1)
    return ofProductWithVector(s, ownRank == 1);
  if (s.index == BinaryOp::Lhs)
    return s.make(ops::MatMul, {s.adjoint, swapLastAxes(b, s.other())});
  // One long product adds up over the batch too, and needs no matrix for each of its members.
  if (ownRank == 2)
    return s.make(ops::MatMul, {swapLastAxes(b, stackRows(b, s.other())), stackRows(b, s.adjoint)});
  return s.make(ops::MatMul, {swapLastAxes(b, s.other()), s.adjoint});
}

void addTensorDerivatives(Derivatives &rules) {
  rules[&ops::Slice] = {ofSlice};
  rules[&ops::Update] = {.reverse = reverseUpdate};
  rules[&ops::Stack] = {ofStack};
  rules[&ops::Concat] = {.reverse = reverseConcat};
  rules[&ops::Take] = {ofTake, TakeOp::Ids};
  for (const OpDefinition *reshape :
       {&ops::Reshape, &ops::ReshapeTo, &ops::ReshapeLike, &ops::KeepDims})
    rules[reshape] = {ofReshape, KeepDimsOp::Source};
  rules[&ops::Transpose] = {ofTranspose};
  rules[&ops::Permute] = {ofTranspose};
  rules[&ops::Sum] = {ofSum};
  rules[&ops::Mean] = {ofMean};
  rules[&ops::Max] = {ofMaxOrMin};
  rules[&ops::Min] = {ofMaxOrMin};
  rules[&ops::CumSum] = {ofCumSum};
  rules[&ops::MatMul] = {ofMatMul};

  // What these give does not change with a small change to any element.
  for (const OpDefinition *flat :
       {&ops::Constant,    &ops::Zeros,      &ops::Ones,      &ops::ZerosLike, &ops::Range,
        &ops::Random,      &ops::Dim,        &ops::ArgMax,    &ops::ArgMin,    &ops::CheckIndex,
        &ops::CheckWindow, &ops::CheckBound, &ops::CheckStep, &ops::CheckSeed, &ops::CheckSize,
        &ops::CountSteps,  &ops::Load,       &ops::Read,      &ops::Print,     &ops::Printf,
        &ops::Save})
    rules[flat] = {};
}

} // namespace toy
