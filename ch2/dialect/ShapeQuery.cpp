// Reads dimensions, axes and slice bounds from operands, and says what is wrong with bad ones.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch2/dialect/Subscripts.h"
#include "common/runtime/Checks.h"

namespace toy {

ShapeQuery::ShapeQuery(Operation &op) : op(op) {
  for (Value operand : op.getOperands())
    operands.push_back({toy::getShape(operand), getScalarConstant(operand)});
}

Shape ShapeQuery::inferShape() const {
  Shape shape = getShapeRules().at(&op.getDefinition())(*this);
  checkShapeLimits(shape);
  return shape;
}

void ShapeQuery::requireScalar(unsigned i, StringRef role) const {
  if (!getShape(i).empty())
    fail(role.str() + " must be a scalar, but this has shape " + formatShape(getShape(i)));
}

int64_t ShapeQuery::getStaticInteger(unsigned i, StringRef role, StringRef hint) const {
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

Shape ShapeQuery::getDimensions(unsigned first) const {
  Shape shape;
  for (unsigned i = first; i < size(); ++i) {
    shape.push_back(getStaticInteger(i, "a dimension"));
    if (shape.back() < 1)
      fail("a dimension must be at least 1, not " + std::to_string(shape.back()));
  }
  checkShapeLimits(shape);
  return shape;
}

unsigned ShapeQuery::getAxis() const {
  int64_t axis = getStaticInteger(1, "an axis");
  auto rank = int64_t(getShape(0).size());
  if (axis < -rank || axis >= rank)
    fail("axis " + std::to_string(axis) + " is out of range for shape " + formatShape(getShape(0)));
  return axis < 0 ? axis + rank : axis;
}

static AxisRange getSliceRange(const ShapeQuery &query, const Subscript &slice, int64_t size) {
  std::string text;
  auto getBound = [&](std::optional<unsigned> operand, int64_t missing) {
    if (!operand)
      return missing;
    int64_t bound = query.getStaticInteger(*operand, "a slice bound",
                                           "; only a window, x[e : e + n], can move");
    text += std::to_string(bound);
    return bound < 0 ? bound + size : bound;
  };
  int64_t lower = getBound(slice.lower, 0);
  text += ":";
  int64_t upper = getBound(slice.upper, size);

  bool isInRange = std::min(lower, upper) >= 0 && std::max(lower, upper) <= size;
  if (!isInRange || lower >= upper)
    fail("slice " + text + (isInRange ? " is empty" : " is out of range") +
         " for an axis of size " + std::to_string(size) + " in shape " +
         formatShape(query.getShape(0)));
  return {.start = lower, .size = upper - lower};
}

SmallVector<AxisRange> ShapeQuery::getRanges() const {
  ArrayRef<int64_t> shape = getShape(0);
  SmallVector<Subscript> subscripts = getSubscripts(op);
  if (subscripts.size() > shape.size())
    fail("too many indices for shape " + formatShape(shape));
  subscripts.resize(shape.size(), {SubscriptKind::All});

  SmallVector<AxisRange> ranges;
  for (auto [subscript, size] : llvm::zip(subscripts, shape)) {
    if (subscript.kind == SubscriptKind::Index)
      ranges.push_back({.isDropped = true, .startOperand = subscript.lower});
    else if (subscript.kind == SubscriptKind::Window && subscript.upper)
      ranges.push_back({.size = getStaticInteger(*subscript.upper, "a window's length"),
                        .startOperand = subscript.lower});
    else
      ranges.push_back(getSliceRange(*this, subscript, size));
  }
  return ranges;
}

Shape getKeptShape(ArrayRef<AxisRange> ranges) {
  Shape shape;
  for (const AxisRange &range : ranges)
    if (!range.isDropped)
      shape.push_back(range.size);
  return shape;
}

} // namespace toy
