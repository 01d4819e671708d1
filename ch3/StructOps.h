// The operations on structs. Like tensors, structs are values: none of these changes its operand.
#pragma once

#include "ch2/dialect/Ops.h"
#include "ch2/ir/Builder.h"
#include "ch3/StructTypes.h"

namespace toy::ops {

extern const OpDefinition StructConstant, StructMake, StructAccess, StructInsert;

} // namespace toy::ops

namespace toy {

/// toy.struct_access has only the first.
struct FieldOp {
  enum : uint8_t { Struct, NewField };
};

namespace attr {
constexpr AttrName<IntegerAttr> Field = "index";
/// Of a toy.struct_constant: an array of dense elements and of such arrays.
constexpr AttrName<ArrayAttr> FieldValues = "value";
} // namespace attr

/// Whether a struct's fields are past the limit of 10,000, counting the fields of fields.
bool holdTooManyTensors(ArrayRef<Type> fieldTypes);

/// How many tensors come before the field that an access or an insertion names.
size_t getFieldOffset(Operation &op);
Value createStructAccess(Builder &builder, Value base, size_t index);

/// A toy.cast of each tensor in `value` that does not have its part of `type` yet.
Value createCast(Builder &builder, Value value, Type type);

/// The type of a constant's value, with every shape known. Null if it is no such value.
Type getTypeOfConstant(Context &context, Attribute value);

/// A toy.constant or a toy.struct_constant.
Value materializeConstant(Builder &builder, Attribute value);

} // namespace toy
