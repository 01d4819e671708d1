// A rewriter with shorthand for the arithmetic of the backward pass. It infers each type, and
// leaves out what a person would: a product with 1, or two negations.
#pragma once

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Subscripts.h"
#include "ch4/rewrite/Rewriter.h"

#include <variant>

namespace toy {

class AdjointBuilder : public Rewriter {
public:
  using Rewriter::Rewriter;

  /// An operand may be a plain number.
  struct Term : std::variant<Value, double> {
    Term(Value value) : variant(value) {}
    Term(double number) : variant(number) {}
  };
  Value make(const OpDefinition &definition, std::initializer_list<Term> terms);
  Value build(const OpDefinition &definition, ArrayRef<Value> operands,
              AttributeList attributes = {});
  Value number(double value) { return createScalar(*this, value); }

  Value add(Value a, Value b);
  Value negate(Value a);
  /// The chain rule: `adjoint * slope`, in which an adjoint of 0 always gives 0.
  Value chain(Value adjoint, Value slope);
  /// The same for `adjoint / divisor`.
  Value chainOver(Value adjoint, Value divisor);

  Value zeros(ArrayRef<Value> sizes, ElementType type);
  /// Repeats a value until it has these sizes.
  Value spread(Value value, ArrayRef<Value> sizes);
  /// The opposite: adds up along the axes that `type` was broadcast along, and converts to it.
  Value fit(Value share, TensorType type);
  /// Puts in an axis of size 1.
  Value addAxis(Value tensor, size_t axis);
  Value getSize(Value tensor, size_t axis);

  /// The same subscripts, with each index checked against `tensor`.
  SubscriptList check(Value tensor, SubscriptList list);
  Value slice(Value tensor, const SubscriptList &checked);
  Value update(Value tensor, const SubscriptList &checked, Value part);

  /// `for i in range(turns)`. The body gets `i`, and then what is carried.
  Operation &createFor(Value turns, ArrayRef<Value> initial);
  void buildBody(Operation &loop, RegionBuilder buildTurn);
};

inline TensorType getTensorType(Value value) { return value.getType().cast<TensorType>(); }

/// `:` for each of the first axes.
SubscriptList skipAxes(size_t count);

} // namespace toy
