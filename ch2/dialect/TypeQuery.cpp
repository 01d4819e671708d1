// Reads dimensions and axes from operands, and says what is wrong with bad ones.
#include "ch2/dialect/TypeQuery.h"

#include "ch2/ir/Function.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"

#include <cmath>

namespace toy {

static void checkShapeLimits(ArrayRef<int64_t> shape) {
  if (shape.size() > MaxRank)
    fail("shape " + formatShape(shape) + " has more axes than the limit of rank 8");
  // Whether it fits in memory shows when it is allocated, and fusion may see to it that it never
  // is.
  double count = 1;
  for (int64_t size : shape)
    count *= double(size);
  if (count > 0x1p53)
    fail("a tensor of shape " + formatShape(shape) + " has more elements than the limit of 2^53");
}

TypeQuery::TypeQuery(Operation &op) : context(op.getParentFunction().getContext()), op(op) {
  for (Value operand : op.getOperands()) {
    auto tensor = operand.getType().dyn_cast<TensorType>();
    operands.push_back(
        {tensor ? tensor.getShape() : ArrayRef<int64_t>(), getScalarConstant(operand)});
  }
}

TensorType TypeQuery::getTensorType(ArrayRef<int64_t> shape) const {
  checkShapeLimits(shape);
  return TensorType::get(context, shape);
}

void TypeQuery::requireScalar(unsigned i, StringRef role) const {
  if (!getShape(i).empty())
    fail(role.str() + " must be a scalar, but this has shape " + formatShape(getShape(i)));
}

int64_t TypeQuery::getStaticInteger(unsigned i, StringRef role, StringRef hint) const {
  assert(op.getDefinition().needsStatic(op, i) && "the row must say that this is static");
  requireScalar(i, role);
  std::optional<double> value = operands[i].value;
  if (!value)
    fail(role.str() + " must be static, but this is known only when the program runs" + hint.str());
  if (!runtime::isWhole(*value))
    fail(role.str() + " must be a whole number, not " + formatNumber(*value));
  if (std::abs(*value) > 0x1p53)
    fail(role.str() + " of " + formatNumber(*value) +
         " is larger than any memory: the limit is 2^53");
  return int64_t(*value);
}

int64_t TypeQuery::getStep(unsigned i) const {
  int64_t step = getStaticInteger(i, "a step");
  if (step == 0)
    fail("a step cannot be 0");
  return step;
}

int64_t checkDimension(int64_t size) {
  if (size < 1)
    fail("a dimension must be at least 1, not " + std::to_string(size));
  return size;
}

Shape TypeQuery::getDimensions(unsigned first) const {
  Shape shape;
  for (unsigned i = first; i < size(); ++i)
    shape.push_back(checkDimension(getStaticInteger(i, "a dimension")));
  checkShapeLimits(shape);
  return shape;
}

unsigned TypeQuery::getAxis(unsigned i, unsigned of) const {
  int64_t axis = i < size() ? getStaticInteger(i, "an axis") : 0;
  auto rank = int64_t(getShape(of).size());
  if (axis < -rank || axis >= rank)
    fail("axis " + std::to_string(axis) + " is out of range for shape " +
         formatShape(getShape(of)));
  return axis < 0 ? axis + rank : axis;
}

std::optional<Shape> broadcast(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  if (a.size() < b.size())
    std::swap(a, b);
  Shape result(a);
  for (auto [size, other] : llvm::zip(llvm::reverse(result), llvm::reverse(b))) {
    if (size != other && size != 1 && other != 1)
      return std::nullopt;
    size = std::max(size, other);
  }
  return result;
}

void checkCondition(ArrayRef<int64_t> shape) {
  if (countElements(shape) != 1)
    fail("a condition must have one element, but this has shape " + formatShape(shape));
}

std::string formatBoth(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  return formatShape(a) + " and " + formatShape(b);
}

} // namespace toy
