// The derivatives of the element-wise operations. Most are the chain rule and a slope. A share has
// the shape of the result, and the Reverser adds it up wherever its operand was broadcast.
#include "ch4/grad/Grad.h"
#include "ch4/grad/Reverser.h"

namespace toy {

static Value passOn(Step &s) { return s.adjoint; }
static Value negate(Step &s) { return s.builder.negate(s.adjoint); }

/// Also for toy.chain_over. A huge adjoint often goes with a tiny result, so those two meet first.
static Value ofDivision(Step &s) {
  Value divisor = s.operand(BinaryOp::Rhs);
  if (s.index == BinaryOp::Lhs)
    return s.builder.chainOver(s.adjoint, divisor);
  Value product =
      s.op.is(ops::Div) ? s.chain(s.result()) : s.make(ops::ChainBoth, {s.adjoint, s.result()});
  auto summed = TensorType::get(s.builder.getContext(), getShape(divisor),
                                getTensorType(product).getElementType());
  return s.builder.negate(s.builder.chainOver(s.builder.fit(product, summed), divisor));
}

static Value ofModulo(Step &s) {
  if (s.index == BinaryOp::Lhs)
    return s.adjoint;
  return s.builder.negate(s.chain(s.make(ops::Floor, {s.make(ops::Div, {s.other(), s.own()})})));
}

/// The plain formulas would give NaN by the base for `pow(0, 0)`, and by the exponent for any
/// `pow(0, b)`. Here a factor of 0 comes first, and so wins.
static Value ofPower(Step &s) {
  Value base = s.operand(BinaryOp::Lhs);
  if (s.index == BinaryOp::Rhs) {
    Value logarithm = s.make(ops::Log, {s.make(ops::Where, {base, base, 1.0})});
    return s.chain(s.builder.chain(logarithm, s.result()));
  }
  Value exponent = s.other();
  Value lower = s.make(ops::Sub, {exponent, 1.0});
  return s.chain(s.builder.chain(
      exponent, getScalarConstant(lower) == 1 ? base : s.make(ops::Pow, {base, lower})));
}

static Value ofAbs(Step &s) {
  return s.chain(
      s.make(ops::Sub, {s.make(ops::Gt, {s.own(), 0.0}), s.make(ops::Lt, {s.own(), 0.0})}));
}

static Value ofTanh(Step &s) {
  return s.chain(s.make(ops::Sub, {1.0, s.make(ops::Mul, {s.result(), s.result()})}));
}

/// The winner gets all, and each of a tie half. The loser gets 0, whatever the adjoint is.
static Value ofExtreme(Step &s) {
  Value wins = s.make(s.op.is(ops::Maximum) ? ops::Gt : ops::Lt, {s.own(), s.other()});
  Value weight = s.make(ops::Where, {s.make(ops::Eq, {s.own(), s.other()}), 0.5, wins});
  return s.builder.chain(weight, s.adjoint);
}

static Value ofWhere(Step &s) {
  Value condition = s.operand(WhereOp::Condition);
  return s.index == WhereOp::IfTrue ? s.make(ops::Where, {condition, s.adjoint, 0.0})
                                    : s.make(ops::Where, {condition, 0.0, s.adjoint});
}

/// The slope gains nothing where either gradient, the inner or the outer, has left an element out.
static Value ofChain(Step &s) {
  return s.op.is(ops::Chain) && s.index == BinaryOp::Lhs
             ? s.chain(s.other())
             : s.make(ops::ChainBoth, {s.adjoint, s.other()});
}

void addElementwiseDerivatives(Derivatives &rules) {
  rules[&ops::Add] = {passOn};
  rules[&ops::Sub] = {[](Step &s) { return s.index == BinaryOp::Lhs ? passOn(s) : negate(s); }};
  rules[&ops::Neg] = {negate};
  rules[&ops::Mul] = {[](Step &s) { return s.chain(s.other()); }};
  rules[&ops::Div] = {ofDivision};
  rules[&ops::Mod] = {ofModulo};
  rules[&ops::Pow] = {ofPower};
  rules[&ops::Abs] = {ofAbs};
  rules[&ops::Sqrt] = {[](Step &s) { return s.chain(s.make(ops::Div, {0.5, s.result()})); }};
  rules[&ops::Exp] = {[](Step &s) { return s.chain(s.result()); }};
  rules[&ops::Log] = {[](Step &s) { return s.builder.chainOver(s.adjoint, s.own()); }};
  rules[&ops::Sin] = {[](Step &s) { return s.chain(s.make(ops::Cos, {s.own()})); }};
  rules[&ops::Cos] = {
      [](Step &s) { return s.builder.negate(s.chain(s.make(ops::Sin, {s.own()}))); }};
  rules[&ops::Tanh] = {ofTanh};
  rules[&ops::Maximum] = {ofExtreme};
  rules[&ops::Minimum] = {ofExtreme};
  rules[&ops::Where] = {ofWhere, WhereOp::Condition};
  rules[&ops::Chain] = {ofChain};
  rules[&ops::ChainBoth] = {ofChain};
  rules[&ops::ChainOver] = {ofDivision};

  for (const OpDefinition *conversion : {&ops::Cast, &ops::F32, &ops::F64, &ops::CastLike})
    rules[conversion] = {passOn, BinaryOp::Rhs};
  for (const OpDefinition *flat : {&ops::Lt, &ops::Le, &ops::Gt, &ops::Ge, &ops::Eq, &ops::Ne,
                                   &ops::Not, &ops::Truth, &ops::Floor})
    rules[flat] = {};
  rules[&ops::StopGradient] = {};
}

} // namespace toy
