// Reads dimensions and axes from operands, and says what is wrong with bad ones.
#include "ch2/dialect/TypeQuery.h"

#include "ch2/ir/Function.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"

#include <cmath>

namespace toy {

std::string explainHugeShape(ArrayRef<int64_t> shape) {
  return "a tensor of shape " + formatShape(shape) + " has more elements than the limit of 2^53";
}

void checkShapeLimits(ArrayRef<int64_t> shape) {
  if (shape.size() > MaxRank)
    fail("shape " + formatShape(shape) + " has more axes than the limit of rank 8");
  int64_t count = 1;
  for (int64_t size : shape)
    count = size == Dynamic || size == 0 ? count : multiplySizes(count, size);
  if (count > MaxElements)
    fail(explainHugeShape(shape));
}

TypeQuery::TypeQuery(Operation &op) : context(op.getParentFunction().getContext()), op(op) {
  for (Value operand : op.getOperands()) {
    auto tensor = operand.getType().dyn_cast<TensorType>();
    operands.push_back(
        tensor ? OperandInfo{tensor.getShape(), tensor.getElementType(), getScalarConstant(operand)}
               : OperandInfo{});
  }
}

TensorType TypeQuery::getTensorType(ArrayRef<int64_t> shape, ElementType type) const {
  checkShapeLimits(shape);
  return TensorType::get(context, shape, type);
}

/// Scalars do not count if another operand has an axis. Among those that count, the widest wins.
ElementType TypeQuery::promote(unsigned first) const {
  auto beats = [](const OperandInfo &a, const OperandInfo &b) {
    return a.shape.empty() == b.shape.empty() ? isWider(a.type, b.type) : b.shape.empty();
  };
  return llvm::min_element(ArrayRef(operands).drop_front(first), beats)->type;
}

Shape TypeQuery::forgetStatedSizes(Shape shape) const {
  for (auto [size, stated] : llvm::zip(shape, toy::getShape(op.getResult())))
    size = stated == Dynamic && !isRunning ? Dynamic : size;
  return shape;
}

int64_t TypeQuery::match(OperandAxis first, OperandAxis second, Explanation explain) const {
  int64_t a = getShape(first.operand)[first.axis];
  int64_t b = getShape(second.operand)[second.axis];
  if (a != Dynamic && b != Dynamic && a != b)
    fail(explain());
  if (lateChecks && (a == Dynamic || b == Dynamic))
    lateChecks->push_back({first, second, explain()});
  return std::min(a, b);
}

bool TypeQuery::stretches(OperandAxis of) const {
  auto type = op.getOperand(of.operand).getType().dyn_cast<TensorType>();
  bool isKnown = type && of.axis < type.getShape().size();
  return (isKnown ? type.getShape() : getShape(of.operand))[of.axis] == 1;
}

void TypeQuery::checkBroadcast(unsigned i, unsigned j, Explanation explain, size_t ignored) const {
  for (size_t back = ignored + 1; back <= std::min(getShape(i).size(), getShape(j).size());
       ++back) {
    OperandAxis first{i, unsigned(getShape(i).size() - back)};
    OperandAxis second{j, unsigned(getShape(j).size() - back)};
    if (!stretches(first) && !stretches(second))
      match(first, second, explain);
  }
}

void TypeQuery::requireScalar(unsigned i, StringRef role) const {
  if (!getShape(i).empty())
    fail(role.str() + " must be a scalar, but this has shape " + format(i));
}

int64_t TypeQuery::getStaticInteger(unsigned i, StringRef role) const {
  assert(needsStatic(op, i) && "the row must say that this is static");
  requireScalar(i, role);
  std::optional<double> value = operands[i].value;
  if (!value)
    fail(role.str() + " must be static, but this is known only when the program runs");
  return runtime::checkInteger(role, *value);
}

int64_t TypeQuery::getInteger(unsigned i) const {
  const char *role = getSizeRole(op, i);
  if (!role)
    return getStaticInteger(i, "a dimension");
  requireScalar(i, role);
  std::optional<double> value = operands[i].value;
  return value ? runtime::checkInteger(role, *value) : Dynamic;
}

int64_t TypeQuery::getStep(unsigned i) const {
  int64_t step = getStaticInteger(i, "a step");
  if (step == 0)
    fail("a step cannot be 0");
  return step;
}

std::string explainBadDimension(int64_t size) {
  return "a dimension must be at least 0, not " + formatSize(size);
}

int64_t checkDimension(int64_t size) {
  if (size < 0)
    fail(explainBadDimension(size));
  return size;
}

Shape TypeQuery::getDimensions(unsigned first) const {
  Shape shape;
  for (unsigned i = first; i < size(); ++i)
    shape.push_back(checkDimension(getInteger(i)));
  checkShapeLimits(shape);
  return shape;
}

unsigned TypeQuery::getAxis(unsigned i, unsigned of) const {
  int64_t axis = i < size() ? getStaticInteger(i, "an axis") : 0;
  auto rank = int64_t(getShape(of).size());
  if (axis < -rank || axis >= rank)
    fail("axis " + std::to_string(axis) + " is out of range for shape " + format(of));
  return axis < 0 ? axis + rank : axis;
}

Shape broadcast(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  if (a.size() < b.size())
    std::swap(a, b);
  Shape result(a);
  for (auto [size, other] : llvm::zip(llvm::reverse(result), llvm::reverse(b))) {
    if (size == 1)
      size = other;
    else if (other != 1)
      size = std::min(size, other); // They are equal, or else a static size wins over a `?`.
  }
  return result;
}

std::string explainBadCondition(ArrayRef<int64_t> shape) {
  return "a condition must have one element, but this has shape " + formatShape(shape);
}

void checkCondition(ArrayRef<int64_t> shape) {
  if (!llvm::all_of(shape, [](int64_t size) { return fitsSize(1, size); }))
    fail(explainBadCondition(shape));
}

} // namespace toy
