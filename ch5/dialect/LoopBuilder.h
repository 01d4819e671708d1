// A rewriter with shorthand for loop-level IR. It keeps each constant once, at the top of the
// function, and folds index arithmetic as it goes.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/NestOps.h"

namespace toy {

class LoopBuilder : public Rewriter {
public:
  explicit LoopBuilder(Function function);

  const Type f64, i1, i64, indexType;

  Value index(int64_t value) { return getConstant(indexType, getIntegerAttr(value)); }
  Values getIndices(ArrayRef<int64_t> values);
  Value integer(int64_t value) { return getConstant(i64, getIntegerAttr(value)); }
  /// Of the element type of `like`, and else an f64.
  Value number(double value, Type like = {});
  /// The type of one element of a tensor, a buffer or a vector.
  Type getScalarType(Type type) const {
    return ScalarType::get(getContext(), getElementType(type));
  }
  /// A number, or a vector of them.
  Value convert(Value value, ElementType to);

  /// `scalar` in each lane. One lane is no vector.
  Value broadcast(Value scalar, int64_t lanes);

  /// An operation whose result has the type of its last operand.
  Value apply(const OpDefinition &definition, ArrayRef<Value> operands);
  Value compare(Predicate predicate, Value a, Value b);

  Value add(Value a, Value b);
  Value add(Value a, int64_t b) { return add(a, index(b)); }
  Value subtract(Value a, Value b);
  Value multiply(Value a, int64_t b);
  Value multiply(Value a, Value b);
  Value min(Value a, Value b);
  Value max(Value a, Value b);
  /// Of an `a` from 0 up.
  Value divideRoundingUp(Value a, Value b);
  Value getProduct(ArrayRef<Value> factors);
  /// Null stands for a condition that never holds.
  Value either(Value a, Value b);
  Value indexToFloat(Value value);
  /// Rounds towards 0.
  Value floatToIndex(Value value);
  /// For an f64.
  Value clamp(Value value, double min, double max);
  /// The indices of the element at a row-major position.
  Values delinearize(Value position, ArrayRef<int64_t> shape);

  /// The size of each axis of a tensor or a buffer. A scalar has none.
  Values getExtents(Value shaped);
  /// Those that a value of this type has at run time only.
  static Values getDynamic(Type type, ArrayRef<Value> extents);
  /// With a `?` for each that is no constant.
  static Shape getShapeFor(ArrayRef<Value> extents);

  Value allocate(const OpDefinition &definition, ArrayRef<Value> extents, ElementType type);
  /// Heap memory for a tensor or a buffer of this type.
  Value allocateFor(Type type, ArrayRef<Value> extents);
  Value load(Value buffer, ArrayRef<Value> indices);
  Operation &store(Value element, Value buffer, ArrayRef<Value> indices);

  void buildIf(Value condition, function_ref<void()> buildThen,
               function_ref<void()> buildElse = {});
  /// The body gets the loop variable and then the carried values.
  Values buildFor(Value lower, Value upper, Value step, ArrayRef<Value> initial,
                  RegionBuilder buildBody);
  Values buildFor(Value lower, Value upper, int64_t step, ArrayRef<Value> initial,
                  RegionBuilder buildBody) {
    return buildFor(lower, upper, index(step), initial, buildBody);
  }

  /// Fills the region of a nest. The index of an axis of size 1 is given as the constant 0.
  using ElementBuilder = function_ref<Value(ArrayRef<Value>)>;
  void buildElements(Operation &nest, size_t rank, ElementBuilder buildElement);
  /// `result` is the type of a new tensor or of a scalar.
  Nest buildNest(ArrayRef<Value> extents, Type result, ElementBuilder buildElement);
  /// `window` is a tensor or a buffer, and then the offsets.
  Nest buildNest(ArrayRef<Value> extents, ArrayRef<Value> window, ElementBuilder buildElement);
  void makeReducing(Nest nest, Axes axes, Combiner combiner);
  /// Has a nest write to a buffer. The new nest takes the region, and stands before the old.
  Nest redirect(Nest nest, ArrayRef<Value> window);
  /// A tensor or buffer, and offsets of 0.
  Values getWholeWindow(Value destination);

  /// Where a reduction starts, and how it takes in one more element, or a vector of them.
  Value getIdentity(Combiner combiner, Type like);
  Value combine(Combiner combiner, Value total, Value element);

  /// Declares the function too, if this is its first call.
  Operation &callRuntime(StringRef name, ArrayRef<Value> arguments,
                         std::optional<StringRef> text = {}, ArrayRef<Type> results = {});

private:
  Value getConstant(Type type, Attribute value);

  Function function;
  DenseMap<std::pair<Type, Attribute>, Value> constants;
  Operation *lastConstant = nullptr;
};

} // namespace toy
