// Builds and tidies the operations of a backward pass.
#include "ch4/grad/AdjointBuilder.h"

#include "ch2/dialect/TypeQuery.h"
#include "ch4/grad/Grad.h"
#include "ch4/specialize/Specializer.h"

#include <cmath>

namespace toy {

static Value lookThroughF32(Value value) {
  Operation *conversion = getDefiningOp(value, ops::F32);
  return conversion ? conversion->getOperand() : value;
}

Value AdjointBuilder::build(const OpDefinition &definition, ArrayRef<Value> operands,
                            AttributeList attributes) {
  Operation &op =
      create(definition, operands, TensorType::getUnranked(getContext()), std::move(attributes));
  checkRunTimeSizes(op, *this);
  op.getResult().setType(TypeQuery(op).inferType());
  std::optional<double> folded = op.hasTrait(Inexact) ? std::nullopt : evaluateStatic(op);
  if (!folded)
    return op.getResult();
  eraseOp(op);
  return number(*folded);
}

Value AdjointBuilder::make(const OpDefinition &definition, std::initializer_list<Term> terms) {
  Values operands;
  for (const Term &term : terms)
    operands.push_back(std::holds_alternative<Value>(term) ? std::get<Value>(term)
                                                           : number(std::get<double>(term)));
  return build(definition, operands);
}

static bool isOnes(Value value) { return getDefiningOp(lookThroughF32(value), ops::Ones); }

/// `value` before it was spread, if meeting `other` will spread it just the same.
static Value unspread(Value value, Value other) {
  Operation *product = getDefiningOp(value, ops::Mul);
  bool isSpread = product && isOnes(product->getOperand(BinaryOp::Lhs));
  return isSpread && value.getType() == other.getType() ? product->getOperand(BinaryOp::Rhs)
                                                        : value;
}

/// A negation moves outwards until it meets a sum, and there it costs nothing.
Value AdjointBuilder::add(Value a, Value b) {
  if (getScalarConstant(a) == 0)
    return b;
  if (Operation *negation = getDefiningOp(b, ops::Neg))
    return make(ops::Sub, {a, unspread(negation->getOperand(), a)});
  return make(ops::Add, {a, unspread(b, a)});
}

Value AdjointBuilder::negate(Value a) {
  Operation *negation = getDefiningOp(a, ops::Neg);
  return negation ? negation->getOperand() : make(ops::Neg, {a});
}

Value AdjointBuilder::chain(Value adjoint, Value slope) {
  if (Operation *negation = getDefiningOp(adjoint, ops::Neg))
    return negate(chain(negation->getOperand(), slope));
  if (isOnes(adjoint) && adjoint.getType() == slope.getType())
    return slope;
  adjoint = unspread(adjoint, slope);
  std::optional<double> weight = getScalarConstant(lookThroughF32(adjoint));
  std::optional<double> factor = getScalarConstant(slope);
  if (weight == 1 || factor == 1)
    return weight == 1 ? slope : adjoint;
  bool isPlain =
      std::isnormal(float(weight.value_or(0))) || std::isfinite(float(factor.value_or(NAN)));
  return make(isPlain ? ops::Mul : ops::Chain, {adjoint, slope});
}

Value AdjointBuilder::chainOver(Value adjoint, Value divisor) {
  if (Operation *negation = getDefiningOp(adjoint, ops::Neg))
    return negate(chainOver(negation->getOperand(), divisor));
  if (double slope = 1 / getScalarConstant(divisor).value_or(0); std::isnormal(float(slope)))
    return chain(adjoint, number(slope));
  return make(ops::ChainOver, {unspread(adjoint, divisor), divisor});
}

Value AdjointBuilder::zeros(ArrayRef<Value> sizes, ElementType type) {
  Value wide = sizes.empty() ? number(0) : build(ops::Zeros, sizes);
  return type == ElementType::F64 ? wide : build(ops::F32, wide);
}

Value AdjointBuilder::spread(Value value, ArrayRef<Value> sizes) {
  if (sizes.empty())
    return value;
  if (Operation *negation = getDefiningOp(value, ops::Neg))
    return negate(spread(negation->getOperand(), sizes));
  Value ones = build(ops::Ones, sizes);
  if (getTensorType(value).getElementType() == ElementType::F32)
    ones = build(ops::F32, ones);
  return getScalarConstant(lookThroughF32(value)) == 1 ? ones : make(ops::Mul, {ones, value});
}

Value AdjointBuilder::fit(Value share, TensorType type) {
  if (share.getType() == type)
    return share;
  if (Operation *negation = getDefiningOp(share, ops::Neg))
    return negate(fit(negation->getOperand(), type));

  ArrayRef<int64_t> wanted = type.getShape();
  if (wanted.empty() && !getShape(share).empty())
    share = build(ops::Sum, share);
  while (getShape(share).size() > wanted.size())
    share = make(ops::Sum, {share, 0.0});
  while (getShape(share).size() < wanted.size())
    share = addAxis(share, 0);
  for (auto [axis, size] : llvm::enumerate(wanted))
    if (size == 1 && getShape(share)[axis] != 1)
      share = addAxis(make(ops::Sum, {share, double(axis)}), axis);

  // What is left to differ is which sizes are `?`, and the element type.
  if (!llvm::equal(getShape(share), wanted, fitsSize)) {
    Values operands = {share};
    for (auto [axis, size] : llvm::enumerate(wanted))
      operands.push_back(size == Dynamic ? getSize(share, axis) : number(double(size)));
    share = build(ops::ReshapeTo, operands);
  }
  if (getTensorType(share).getElementType() != type.getElementType())
    share = build(type.getElementType() == ElementType::F64 ? ops::F64 : ops::F32, share);
  return share.getType() == type ? share : createValue(ops::Cast, share, type);
}

SubscriptList skipAxes(size_t count) { return {.subscripts = SmallVector<Subscript, 2>(count)}; }

Value AdjointBuilder::addAxis(Value tensor, size_t axis) {
  SubscriptList list = skipAxes(axis);
  list.add(Subscript::NewAxis);
  return slice(tensor, list);
}

Value AdjointBuilder::getSize(Value tensor, size_t axis) {
  return make(ops::Dim, {tensor, double(axis)});
}

SubscriptList AdjointBuilder::check(Value tensor, SubscriptList list) {
  auto kinds = llvm::map_to_vector(list.subscripts, [](const Subscript &s) { return s.kind; });
  for (auto [subscript, axis] : llvm::zip(list.subscripts, getAxes(kinds))) {
    if (subscript.kind == Subscript::Slice || !subscript.lower)
      continue;
    Values operands = {tensor, list.bounds[*subscript.lower]};
    if (subscript.upper)
      operands.push_back(list.bounds[*subscript.upper]);
    list.bounds[*subscript.lower] = build(subscript.upper ? ops::CheckWindow : ops::CheckIndex,
                                          operands, {{attr::Axis, getIntegerAttr(axis)}});
  }
  return list;
}

Value AdjointBuilder::slice(Value tensor, const SubscriptList &checked) {
  return build(ops::Slice, concatenate(tensor, checked.bounds),
               {{attr::Subscripts, SubscriptsAttr::get(getContext(), checked.subscripts)}});
}

Value AdjointBuilder::update(Value tensor, const SubscriptList &checked, Value part) {
  return build(ops::Update, concatenate({tensor, part}, checked.bounds),
               {{attr::Subscripts, SubscriptsAttr::get(getContext(), checked.subscripts)}});
}

Operation &AdjointBuilder::createFor(Value turns, ArrayRef<Value> initial) {
  Values bounds = {make(ops::CheckBound, {0.0}), make(ops::CheckBound, {turns})};
  return create(ops::For, concatenate(bounds, initial), getTypes(initial));
}

void AdjointBuilder::buildBody(Operation &loop, RegionBuilder buildTurn) {
  buildRegion(loop.getRegion(), getTypes(loop.getOperands(ForOp::Upper)), ops::Yield, buildTurn);
}

} // namespace toy
