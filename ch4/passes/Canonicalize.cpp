// The rewrite patterns of the Toy dialect. Arithmetic is IEEE, so many tempting ones are wrong:
// `x * 0` is not 0 for a NaN, and `x + 0` is not x for -0.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch3/StructOps.h"
#include "ch4/passes/Passes.h"
#include "ch4/rewrite/RewritePattern.h"
#include "common/runtime/Checks.h"

#include <cmath>

namespace toy {

static LogicalResult replace(Operation &op, Value replacement, PatternRewriter &rewriter) {
  rewriter.replaceOp(op, replacement);
  return success();
}

static LogicalResult replaceWithNew(Operation &op, const OpDefinition &definition,
                                    ArrayRef<Value> operands, PatternRewriter &rewriter) {
  return replace(op, rewriter.createValue(definition, operands, op.getResult().getType()),
                 rewriter);
}

static TensorType getType(Value tensor) { return tensor.getType().cast<TensorType>(); }

/// transpose(transpose(x)) -> x
static LogicalResult foldDoubleTranspose(Operation &op, PatternRewriter &rewriter) {
  Operation *inner = getDefiningOp(op.getOperand(), ops::Transpose);
  if (!inner)
    return rewriter.notifyMatchFailure("the operand is not a transpose");
  return replace(op, inner->getOperand(), rewriter);
}

/// A reshape or a cast to the type that x already has -> x
static LogicalResult foldIdentity(Operation &op, PatternRewriter &rewriter) {
  if (op.getOperand().getType() != op.getResult().getType())
    return rewriter.notifyMatchFailure("the shape changes");
  return replace(op, op.getOperand(), rewriter);
}

/// The result type says all that the dimension operands did.
static LogicalResult dropDimensions(Operation &op, PatternRewriter &rewriter) {
  if (!getType(op.getResult()).isRanked() || getType(op.getResult()).isDynamic())
    return rewriter.notifyMatchFailure("the shape is not known yet");
  return replaceWithNew(op, ops::Reshape, op.getOperand(), rewriter);
}

/// reshape(reshape(x)) -> reshape(x)
static LogicalResult foldDoubleReshape(Operation &op, PatternRewriter &rewriter) {
  Operation *inner = getDefiningOp(op.getOperand(), ops::Reshape);
  if (!inner)
    return rewriter.notifyMatchFailure("the operand is not a reshape");
  if (getShape(op.getOperand()).empty())
    return rewriter.notifyMatchFailure("it fills its shape, which only a scalar can");
  if (getType(op.getOperand()).isDynamic() || getType(op.getResult()).isDynamic())
    return rewriter.notifyMatchFailure("the shape is not known yet");
  return replaceWithNew(op, ops::Reshape, inner->getOperand(), rewriter);
}

/// reshape(constant) -> constant
static LogicalResult foldConstantReshape(Operation &op, PatternRewriter &rewriter) {
  DenseElementsAttr constant = getConstant(op.getOperand());
  if (!constant)
    return rewriter.notifyMatchFailure("the operand is not a constant");
  auto type = op.getResult().getType().cast<TensorType>();
  if (type.isDynamic())
    return rewriter.notifyMatchFailure("the shape is not known yet");
  // With --passes this may run before any shape has been checked.
  ArrayRef<int64_t> from = constant.getType().getShape();
  if (!from.empty() && countElements(from) != countElements(type.getShape()))
    return rewriter.notifyMatchFailure("the element counts differ");
  auto reshaped = DenseElementsAttr::get(rewriter.getContext(), type, constant.getElements());
  return replace(op, createConstant(rewriter, reshaped), rewriter);
}

/// Such as pow(2, 10) and exp(0), which every engine gets exactly right.
static bool isSmallWholeCase(Operation &op, double result) {
  auto isWhole = [](Value operand) {
    return runtime::isWhole(getScalarConstant(operand).value_or(0));
  };
  return runtime::isWhole(result) && std::abs(result) <= 0x1p32 &&
         llvm::all_of(op.getOperands(), isWhole);
}

/// 2 + 3 -> 5. Larger constants are left alone: folding them would only move the work here.
static LogicalResult foldScalars(Operation &op, PatternRewriter &rewriter) {
  std::optional<double> value = evaluateOnConstants(op);
  if (!value)
    return rewriter.notifyMatchFailure("an operand is not a scalar constant");
  // Compiled code has an `exp` of its own, and equal inputs must give equal bits.
  if (op.hasTrait(Inexact) && !isSmallWholeCase(op, *value))
    return rewriter.notifyMatchFailure("its last bit may depend on the engine");
  return replace(op, createScalar(rewriter, *value), rewriter);
}

/// x / 4 -> x * 0.25, which is exact for a power of two, and faster.
static LogicalResult divideByMultiplying(Operation &op, PatternRewriter &rewriter) {
  double divisor = getScalarConstant(op.getOperand(BinaryOp::Rhs)).value_or(0);
  int exponent = 0;
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || !std::isnormal(float(divisor)) ||
      !std::isnormal(float(1 / divisor)))
    return rewriter.notifyMatchFailure("the divisor is not a constant power of two");
  return replaceWithNew(
      op, ops::Mul, {op.getOperand(BinaryOp::Lhs), createScalar(rewriter, 1 / divisor)}, rewriter);
}

/// Of an f32 scalar, the power is an f64, and the product would not be.
static bool widensBase(Operation &power) {
  return getType(power.getOperand()).getElementType() !=
         getType(power.getResult()).getElementType();
}

/// pow(x, 2) -> x * x
static LogicalResult squareByMultiplying(Operation &op, PatternRewriter &rewriter) {
  if (getScalarConstant(op.getOperand(BinaryOp::Rhs)) != 2.0 || widensBase(op))
    return rewriter.notifyMatchFailure("the exponent is not the constant 2");
  Value base = op.getOperand(BinaryOp::Lhs);
  return replaceWithNew(op, ops::Mul, {base, base}, rewriter);
}

/// pow(x, 3) -> pow(x, 2) * x. Past 4, the roundings would add up to more than `pow` may be off.
static LogicalResult peelFactor(Operation &op, PatternRewriter &rewriter) {
  double exponent = getScalarConstant(op.getOperand(BinaryOp::Rhs)).value_or(0);
  if ((exponent != 3 && exponent != 4) || widensBase(op))
    return rewriter.notifyMatchFailure("the exponent is not the constant 3 or 4");
  Value base = op.getOperand(BinaryOp::Lhs);
  Value rest = createInferred(rewriter, ops::Pow, {base, createScalar(rewriter, exponent - 1)});
  return replaceWithNew(op, ops::Mul, {rest, base}, rewriter);
}

/// if constant { a } else { b } -> a or b
static LogicalResult foldConstantIf(Operation &op, PatternRewriter &rewriter) {
  DenseElementsAttr condition = getConstant(op.getOperand());
  if (!condition || countElements(condition.getType().getShape()) != 1)
    return rewriter.notifyMatchFailure("the condition is not a constant of one element");
  rewriter.replaceOp(op, rewriter.inlineBlock(op.getBody(condition.getElements()[0] != 0 ? 0 : 1)));
  return success();
}

/// A field of a struct that was just built -> what was put there
static LogicalResult foldFieldAccess(Operation &op, PatternRewriter &rewriter) {
  int64_t index = op.get(attr::Field);
  Value base = op.getOperand();
  while (Operation *insert = getDefiningOp(base, ops::StructInsert)) {
    if (insert->get(attr::Field) == index)
      return replace(op, insert->getOperand(FieldOp::NewField), rewriter);
    base = insert->getOperand(FieldOp::Struct);
  }
  if (Operation *make = getDefiningOp(base, ops::StructMake))
    return replace(op, make->getOperand(index), rewriter);
  if (Operation *constant = getDefiningOp(base, ops::StructConstant)) {
    Attribute field = constant->getAttr(attr::FieldValues).getValue()[index];
    return replace(op, materializeConstant(rewriter, field), rewriter);
  }
  if (base != op.getOperand())
    return replace(op, createStructAccess(rewriter, base, index), rewriter);
  return rewriter.notifyMatchFailure("the struct was not built here");
}

static std::vector<RewritePattern> buildPatterns() {
  std::vector<RewritePattern> patterns = {
      {"double-transpose", &ops::Transpose, foldDoubleTranspose},
      {"identity-cast", &ops::Cast, foldIdentity},
      {"drop-dimensions", &ops::ReshapeTo, dropDimensions},
      {"identity-reshape", &ops::Reshape, foldIdentity},
      {"double-reshape", &ops::Reshape, foldDoubleReshape},
      {"constant-reshape", &ops::Reshape, foldConstantReshape},
      {"divide-by-multiplying", &ops::Div, divideByMultiplying},
      {"square-by-multiplying", &ops::Pow, squareByMultiplying},
      {"peel-factor", &ops::Pow, peelFactor},
      {"constant-if", &ops::If, foldConstantIf},
      {"field-access", &ops::StructAccess, foldFieldAccess},
  };
  for (const OpDefinition *definition : ops::getAll())
    if (definition->element.compute) {
      patterns.push_back({"fold-scalars", definition, foldScalars});
      patterns.push_back({"sink-concat", definition, sinkConcatPastElementwise});
    }
  for (const OpDefinition *reduction : {&ops::Sum, &ops::Max, &ops::Min})
    patterns.push_back({"sink-concat", reduction, sinkConcatPastReduction});
  return patterns;
}

static void canonicalize(Function function) {
  static const std::vector<RewritePattern> Patterns = buildPatterns();
  applyPatternsGreedily(function, Patterns);
}

Pass createCanonicalizePass() {
  return {"canonicalize", Pass::Optimization, "Applies rewrite patterns until none fits",
          onEachFunction(canonicalize), Pass::OnGenericIR};
}

} // namespace toy
