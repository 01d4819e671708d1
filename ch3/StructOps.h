// The operations on structs. Like tensors, structs are values: none of these changes its operand.
#pragma once

#include "ch2/interp/Interpreter.h"
#include "ch2/ir/Builder.h"
#include "ch3/StructTypes.h"

namespace toy::ops {

/// {value}: an array of dense elements and of such arrays.
extern const OpDefinition StructConstant;
/// (fields...)
extern const OpDefinition StructMake;
/// (struct) {index}
extern const OpDefinition StructAccess;
/// (struct, field) {index}
extern const OpDefinition StructInsert;

ArrayRef<const OpDefinition *> getStructOps();

} // namespace toy::ops

namespace toy {

/// Whether a struct's fields are past the limit of 10,000, counting the fields of fields.
bool holdTooManyTensors(ArrayRef<Type> fieldTypes);

Value createStructAccess(Builder &builder, Value base, size_t index);

/// The type of a constant's value, with every shape known. Null if it is no such value.
Type getTypeOfConstant(Context &context, Attribute value);

/// A toy.constant or a toy.struct_constant.
Value materializeConstant(Builder &builder, Attribute value);

void addStructHandlers(Handlers &handlers);

} // namespace toy
