// One shape rule for each operation on tensors. They are NumPy's, where NumPy has one.
#include "ch2/dialect/ShapeRules.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Scalars.h"
#include "common/runtime/Limits.h"

namespace toy {

void checkShapeLimits(ArrayRef<int64_t> shape) {
  if (shape.size() > MaxRank)
    fail("shape " + formatShape(shape) + " has more axes than the limit of rank 8");
  double bytes = sizeof(double);
  for (int64_t size : shape)
    bytes *= double(size);
  if (bytes > double(runtime::getPhysicalMemory()))
    fail("a tensor of shape " + formatShape(shape) + " is larger than memory: the limit is " +
         std::to_string(runtime::getPhysicalMemory() >> 20) + " MiB");
}

void checkCondition(ArrayRef<int64_t> shape) {
  if (countElements(shape) != 1)
    fail("a condition must have one element, but this has shape " + formatShape(shape));
}

/// Shapes line up at their last axes. Along each, the sizes must be equal, or one must be 1.
static std::optional<Shape> broadcast(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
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

static std::string formatBoth(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  return formatShape(a) + " and " + formatShape(b);
}

static Shape inferElementwise(const ShapeQuery &query) {
  Shape result;
  for (unsigned i = 0; i < query.size(); ++i) {
    for (unsigned j = 0; j < i; ++j)
      if (!broadcast(query.getShape(j), query.getShape(i)))
        fail("shapes " + formatBoth(query.getShape(j), query.getShape(i)) + " do not broadcast");
    result = broadcast(result, query.getShape(i)).value_or(result);
  }
  return result;
}

static Shape inferTruth(const ShapeQuery &query) {
  checkCondition(query.getShape(0));
  return {};
}

static Shape inferReduction(const ShapeQuery &query) {
  if (query.size() == 1)
    return {};
  Shape result(query.getShape(0));
  result.erase(result.begin() + query.getAxis());
  return result;
}

/// In many languages `max(a, b)` is the larger of two values.
static Shape inferExtreme(const ShapeQuery &query) {
  try {
    return inferReduction(query);
  } catch (const ProgramError &error) {
    fail(error.what() + std::string("; to compare two values, use 'maximum' or 'minimum'"));
  }
}

static Shape inferMatMul(const ShapeQuery &query) {
  ArrayRef<int64_t> a = query.getShape(0);
  ArrayRef<int64_t> b = query.getShape(1);
  if (a.empty() || a.size() > 2 || b.empty() || b.size() > 2)
    fail("a matrix product needs operands of rank 1 or 2, not shapes " + formatBoth(a, b));
  if (a.back() != b.front())
    fail("the inner sizes of a matrix product differ: shapes " + formatBoth(a, b));
  Shape result(a.drop_back());
  llvm::append_range(result, b.drop_front());
  return result;
}

static Shape inferTranspose(const ShapeQuery &query) {
  return Shape(llvm::reverse(query.getShape(0)));
}

static Shape inferStack(const ShapeQuery &query) {
  for (unsigned i = 1; i < query.size(); ++i)
    if (query.getShape(i) != query.getShape(0))
      fail("the elements of '[...]' must have one shape, but these have " +
           formatBoth(query.getShape(0), query.getShape(i)));
  Shape result{int64_t(query.size())};
  llvm::append_range(result, query.getShape(0));
  return result;
}

static Shape inferDeclared(const ShapeQuery &query) {
  return Shape(getShape(query.getOp().getResult()));
}

static Shape inferReshape(const ShapeQuery &query) {
  bool isDeclaration = query.getOp().is(ops::Reshape);
  ArrayRef<int64_t> from = query.getShape(0);
  Shape to = isDeclaration ? inferDeclared(query) : query.getDimensions(1);
  checkShapeLimits(to);
  bool isFill = isDeclaration && from.empty();
  if (!isFill && countElements(from) != countElements(to))
    fail("cannot reshape " + formatShape(from) + " to " + formatShape(to) +
         ": the element counts differ");
  return to;
}

static Shape inferDim(const ShapeQuery &query) {
  query.getAxis();
  return {};
}

static Shape inferRange(const ShapeQuery &query) {
  int64_t begin = query.size() == 2 ? query.getStaticInteger(0, "a bound of 'range'") : 0;
  int64_t end = query.getStaticInteger(query.size() - 1, "a bound of 'range'");
  if (begin >= end)
    fail("the range from " + std::to_string(begin) + " to " + std::to_string(end) +
         " is empty, and a dimension must be at least 1");
  return {end - begin};
}

static Shape inferUpdate(const ShapeQuery &query) {
  Shape place = getKeptShape(query.getRanges());
  ArrayRef<int64_t> value = query.getShape(1);
  while (value.size() > place.size() && value.front() == 1)
    value = value.drop_front();
  if (broadcast(value, place) != place)
    fail("cannot assign shape " + formatShape(query.getShape(1)) + " to a place of shape " +
         formatShape(place));
  return Shape(query.getShape(0));
}

static Shape inferCheckIndex(const ShapeQuery &query) {
  if (query.getOp().getInteger("axis") >= int64_t(query.getShape(0).size()))
    fail("too many indices for shape " + formatShape(query.getShape(0)));
  query.requireScalar(1, "an index");
  return {};
}

static Shape inferCheckWindow(const ShapeQuery &query) {
  inferCheckIndex(query);
  int64_t size = query.getShape(0)[query.getOp().getInteger("axis")];
  int64_t length = query.getStaticInteger(2, "a window's length");
  if (length < 1 || length > size)
    fail("a window of length " + std::to_string(length) +
         (length < 1 ? " is empty" : " is out of range") + " for an axis of size " +
         std::to_string(size) + " in shape " + formatShape(query.getShape(0)));
  return {};
}

static Shape inferCheckScalar(const ShapeQuery &query) {
  query.requireScalar(0, query.getOp().is(ops::CheckSeed) ? "a seed" : "a loop bound");
  return {};
}

static OpTable<ShapeRule> buildShapeRules() {
  using Query = const ShapeQuery &;
  OpTable<ShapeRule> rules = {
      {&ops::Constant, inferDeclared},
      {&ops::Cast, inferElementwise},
      {&ops::Not, inferTruth},
      {&ops::Truth, inferTruth},
      {&ops::Sum, inferReduction},
      {&ops::Mean, inferReduction},
      {&ops::Max, inferExtreme},
      {&ops::Min, inferExtreme},
      {&ops::MatMul, inferMatMul},
      {&ops::Transpose, inferTranspose},
      {&ops::Stack, inferStack},
      {&ops::Reshape, inferReshape},
      {&ops::ReshapeTo, inferReshape},
      {&ops::Dim, inferDim},
      {&ops::Zeros, [](Query query) { return query.getDimensions(0); }},
      {&ops::Ones, [](Query query) { return query.getDimensions(0); }},
      {&ops::Load, [](Query query) { return query.getDimensions(0); }},
      {&ops::Random, [](Query query) { return query.getDimensions(1); }},
      {&ops::Range, inferRange},
      {&ops::Slice, [](Query query) { return getKeptShape(query.getRanges()); }},
      {&ops::Update, inferUpdate},
      {&ops::CheckIndex, inferCheckIndex},
      {&ops::CheckWindow, inferCheckWindow},
      {&ops::CheckBound, inferCheckScalar},
      {&ops::CheckSeed, inferCheckScalar},
  };
  for (const auto &row : getScalarFunctions())
    rules.try_emplace(row.first, inferElementwise);
  return rules;
}

const OpTable<ShapeRule> &getShapeRules() {
  static const OpTable<ShapeRule> Rules = buildShapeRules();
  return Rules;
}

} // namespace toy
