// The Toy dialect: one operation for each thing that a Toy program can do.
#pragma once

#include "ch2/ir/Builder.h"

namespace toy::ops {

/// {value}
extern const OpDefinition Constant;
/// Gives its operand, but never as a static value.
extern const OpDefinition Cast;

/// Element by element, with broadcasting.
extern const OpDefinition Add, Sub, Mul, Div, Mod, Neg, Lt, Le, Gt, Ge, Eq, Ne;
extern const OpDefinition Abs, Sqrt, Exp, Log, Sin, Cos, Tanh, Floor, Pow, Maximum, Minimum, Where;
/// From one element to the scalar 1 or 0.
extern const OpDefinition Not, Truth;

/// (x) or (x, axis)
extern const OpDefinition Sum, Mean, Max, Min;
extern const OpDefinition MatMul, Transpose, Stack;
/// (x), to the shape in its result type. A scalar fills that shape.
extern const OpDefinition Reshape;
/// (x, dimensions...)
extern const OpDefinition ReshapeTo;
/// (x, axis)
extern const OpDefinition Dim;
/// (dimensions...), (end) or (begin, end), and (seed, dimensions...)
extern const OpDefinition Zeros, Ones, Range, Random;

/// (x, subscripts...) and (x, value, subscripts...), which gives a changed x. See Subscripts.h.
extern const OpDefinition Slice, Update;

/// Checks are operations of their own, with an effect. So the arithmetic around them stays pure,
/// and their errors keep their order. Each gives the scalar that it checked.
/// (x, index) {axis}, which counts a negative index from the end, and (x, start, length) {axis}.
extern const OpDefinition CheckIndex, CheckWindow;
extern const OpDefinition CheckBound, CheckSeed;

/// (tensors...) {text}: the text before each tensor, and then the text after the last.
extern const OpDefinition Print;
/// (dimensions...) {path} and (x) {path}
extern const OpDefinition Load, Save;

/// Control flow is structured. A variable that a region assigns becomes a result, and, in a loop,
/// a block argument too.
///   results = if (condition) { yield } else { yield }
///   results = for (lower, upper, initial...) { ^(i, carried...) yield }
///   results = while (initial...) { ^(carried...) condition } do { ^(carried...) yield }
extern const OpDefinition If, For, While, Yield, Condition;
/// A return may end a region of an `if`, as well as a function.
extern const OpDefinition GenericCall, Return;

/// Every operation above.
ArrayRef<const OpDefinition *> getAll();

} // namespace toy::ops

namespace toy {

Value createConstant(Builder &builder, DenseElementsAttr value);
Value createScalar(Builder &builder, double value);

/// Null unless `value` comes from a toy.constant.
DenseElementsAttr getConstant(Value value);
std::optional<double> getScalarConstant(Value value);

/// The shape of a value of ranked tensor type.
ArrayRef<int64_t> getShape(Value value);

/// The text that a toy.print writes before operand `i`, or, for the last `i`, at its end.
StringRef getPrintText(Operation &print, unsigned i);

} // namespace toy
