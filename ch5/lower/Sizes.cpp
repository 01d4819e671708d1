// A `?` axis travels as an index beside its tensor. These work such sizes out, and check at run
// time what the type rules could not.
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/lower/Lowering.h"

namespace toy {

void Lowering::failWithSizesIf(Value condition, StringRef message, ArrayRef<Value> sizes) {
  assert(message.count('?') == sizes.size());
  failIf(condition, calls::FailSizes, sizes, message);
}

Values Lowering::getDynamicOf(Operation &op, unsigned operand) {
  return getDynamic(op.getOperand(operand).getType(), getExtentsOf(op, operand));
}

Value Lowering::differ(Value a, Value b) { return a == b ? Value() : compare(Predicate::NE, a, b); }

/// The rule is applied once more, and says which sizes it has had to take on trust.
void Lowering::emitLateChecks(Operation &op) {
  if (!op.hasTrait(OnTensors) || !op.getDefinition().inferType ||
      llvm::none_of(getTypes(op.getOperands()), isDynamic))
    return;
  std::vector<LateCheck> checks;
  TypeQuery query(op);
  query.lateChecks = &checks;
  query.inferType();
  for (const auto &[first, second, message] : checks) {
    Value a = getExtentsOf(op, first.operand)[first.axis];
    Value b = getExtentsOf(op, second.operand)[second.axis];
    Values sizes = getDynamicOf(op, first.operand);
    sizes.append(getDynamicOf(op, second.operand));
    failWithSizesIf(differ(a, b), message, sizes);
  }
}

void Lowering::checkCount(Operation &op, ArrayRef<Value> extents) {
  Shape bounds(llvm::map_range(extents, getUpperBound));
  llvm::erase(bounds, 0);
  Type type = op.getResult().getType();
  if (!isDynamic(type) || countElements(bounds) != Dynamic)
    return;
  Value count = number(1);
  for (Value extent : extents)
    count = apply(ops::Mul, {count, indexToFloat(max(extent, index(1)))});
  failWithSizesIf(compare(Predicate::OGT, count, number(double(MaxElements))),
                  explainHugeShape(getShapeOf(type)), getDynamic(type, extents));
}

void Lowering::checkCondition(Value value) {
  if (!isDynamic(value.getType()))
    return;
  Values sizes = getDynamic(value.getType(), getExtents(value));
  failWithSizesIf(differ(getProduct(sizes), index(1)),
                  explainBadCondition(getShapeOf(value.getType())), sizes);
}

Values Lowering::getDimensions(Operation &op, unsigned first) {
  Values extents;
  for (Value operand : op.getOperands(first)) {
    WholeNumber size = getWhole(operand);
    if (size.min < 0)
      failWithSizesIf(compare(Predicate::SLT, size.index, index(0)), explainBadDimension(Dynamic),
                      size.index);
    extents.push_back(wholeNumbers.getExtent({size.index, std::max(size.min, 0.0), size.max}));
  }
  checkCount(op, extents);
  return extents;
}

Values Lowering::broadcastExtents(Operation &op, ArrayRef<unsigned> operands, size_t ignored) {
  Values result;
  for (unsigned operand : operands) {
    Values own = getExtentsOf(op, operand);
    own.pop_back_n(std::min(ignored, own.size()));
    if (own.size() > result.size())
      result.insert(result.begin(), own.size() - result.size(), Value());
    // Of equal sizes, the one that is best known says the most.
    for (auto [axis, extent] : llvm::enumerate(own))
      if (Value &best = result[result.size() - own.size() + axis];
          getShape(op.getOperand(operand))[axis] != 1 &&
          (!best || getUpperBound(extent) < getUpperBound(best)))
        best = extent;
  }
  llvm::replace(result, Value(), index(1));
  return result;
}

} // namespace toy
