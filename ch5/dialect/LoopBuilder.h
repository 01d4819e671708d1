// A rewriter with shorthand for loop-level IR. It keeps each constant once, at the top of the
// function, and folds index arithmetic as it goes.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"

namespace toy {

class LoopBuilder : public Rewriter {
public:
  explicit LoopBuilder(Function function);

  const Type f64, i1, i64, indexType;

  Value index(int64_t value) { return getConstant(indexType, getIntegerAttr(value)); }
  Value integer(int64_t value) { return getConstant(i64, getIntegerAttr(value)); }
  Value number(double value);

  /// An operation whose result has the type of its last operand.
  Value apply(const OpDefinition &definition, ArrayRef<Value> operands);
  Value compare(Predicate predicate, Value a, Value b);

  Value add(Value a, Value b);
  Value add(Value a, int64_t b) { return add(a, index(b)); }
  Value subtract(Value a, Value b);
  Value multiply(Value a, int64_t b);
  Value min(Value a, Value b);
  Value indexToFloat(Value value);
  /// Rounds towards 0.
  Value floatToIndex(Value value);
  /// For an f64.
  Value clamp(Value value, double min, double max);
  /// The indices of the element at a row-major position.
  Values delinearize(Value position, ArrayRef<int64_t> shape);

  Value allocate(const OpDefinition &definition, ArrayRef<int64_t> shape);
  Value load(Value buffer, ArrayRef<Value> indices);
  void store(Value element, Value buffer, ArrayRef<Value> indices);

  /// Fills a region of an operation: `build` gets the arguments and gives the terminator's
  /// operands.
  using RegionBuilder = function_ref<Values(ArrayRef<Value>)>;
  void buildRegion(Region &region, ArrayRef<Type> argumentTypes, const OpDefinition &terminator,
                   RegionBuilder build);

  void buildIf(Value condition, function_ref<void()> buildThen,
               function_ref<void()> buildElse = {});
  /// The body gets the loop variable and then the carried values.
  Values buildFor(Value lower, Value upper, Value step, ArrayRef<Value> initial,
                  RegionBuilder buildBody);
  Values buildFor(Value lower, Value upper, int64_t step, ArrayRef<Value> initial,
                  RegionBuilder buildBody) {
    return buildFor(lower, upper, index(step), initial, buildBody);
  }

  /// Fills a region of a nest. The index of an axis of size 1 is given as the constant 0.
  using ElementBuilder = function_ref<Value(ArrayRef<Value>)>;
  void buildElements(Region &region, ArrayRef<int64_t> sizes, ElementBuilder buildElement);
  Operation &buildNest(const OpDefinition &definition, ArrayRef<Value> operands,
                       ArrayRef<Type> resultTypes, ArrayRef<int64_t> sizes,
                       ElementBuilder buildElement);

  /// Declares the function too, if this is its first call.
  void callRuntime(StringRef name, ArrayRef<Value> arguments, std::optional<StringRef> text = {});

private:
  Value getConstant(Type type, Attribute value);

  Function function;
  DenseMap<std::pair<Type, Attribute>, Value> constants;
  Operation *lastConstant = nullptr;
};

} // namespace toy
