// Defines the struct operations: what they must satisfy, and their text.
#include "ch3/StructOps.h"

#include "ch2/dialect/Ops.h"
#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"

namespace toy {

Type getTypeOfConstant(Context &context, Attribute value) {
  if (auto dense = value.dyn_cast<DenseElementsAttr>())
    return dense.getType();
  auto array = value.dyn_cast<ArrayAttr>();
  if (!array)
    return {};
  SmallVector<Type> fieldTypes;
  for (Attribute field : array.getElements())
    if (!fieldTypes.emplace_back(getTypeOfConstant(context, field)))
      return {};
  return StructType::get(context, fieldTypes);
}

Value materializeConstant(Builder &builder, Attribute value) {
  if (auto dense = value.dyn_cast<DenseElementsAttr>())
    return createConstant(builder, dense);
  return builder.createValue(ops::StructConstant, {},
                             getTypeOfConstant(builder.getContext(), value), {{"value", value}});
}

Value createStructAccess(Builder &builder, Value base, size_t index) {
  Type type = getFieldTypes(base.getType())[index];
  Attribute position = builder.getIntegerAttr(int64_t(index));
  return builder.createValue(ops::StructAccess, base, type, {{"index", position}});
}

static void verifyConstant(Operation &op) {
  Type type =
      getTypeOfConstant(op.getParentFunction().getContext(), requireAttr<ArrayAttr>(op, "value"));
  require(type && type.isCompatibleWith(op.getResult().getType()),
          "has a value that does not match its type");
}

/// Nesting can double a struct with each line of a program. Stops counting once `budget` is spent.
static void spendOnTensors(ArrayRef<Type> fieldTypes, int64_t &budget) {
  for (Type field : fieldTypes) {
    if (!isStruct(field) || getFieldTypes(field).empty())
      --budget;
    else if (budget >= 0)
      spendOnTensors(getFieldTypes(field), budget);
  }
}

bool holdTooManyTensors(ArrayRef<Type> fieldTypes) {
  int64_t budget = 10'000;
  spendOnTensors(fieldTypes, budget);
  return budget < 0;
}

static void verifyMake(Operation &op) {
  Type type = op.getResult().getType();
  require(isStruct(type) && areCompatible(getTypes(op.getOperands()), getFieldTypes(type)),
          "needs one operand for each field of its result");
  require(!holdTooManyTensors(getFieldTypes(type)),
          "makes a struct with more than the limit of 10,000 tensors");
}

static size_t requireField(Operation &op) {
  Type base = op.getOperand(0).getType();
  auto index = uint64_t(requireAttr<IntegerAttr>(op, "index").getValue());
  require(isStruct(base) && index < getFieldTypes(base).size(), "needs a struct with that field");
  return index;
}

static void verifyAccess(Operation &op) {
  size_t index = requireField(op);
  require(
      op.getResult().getType().isCompatibleWith(getFieldTypes(op.getOperand(0).getType())[index]),
      "does not match the type of the field");
}

/// The new field may have another shape than the old one.
static void verifyInsert(Operation &op) {
  size_t index = requireField(op);
  SmallVector<Type> fieldTypes(getFieldTypes(op.getOperand(0).getType()));
  fieldTypes[index] = op.getOperand(1).getType();
  Type type = op.getResult().getType();
  require(isStruct(type) && areCompatible(fieldTypes, getFieldTypes(type)),
          "needs a result with the new field and the other old ones");
}

// [dense<1.0> : T, [...]] : S
static constexpr OpSyntax ConstantSyntax{[](Printer &printer, Operation &op) {
                                           printer << " " << op.getAttrs().get("value") << " : "
                                                   << op.getResult().getType();
                                         },
                                         [](Reader &reader, OperationState &state) {
                                           state.attributes.set("value", reader.readAttribute());
                                           reader.expect(":");
                                           state.resultTypes = {reader.readType()};
                                         }};

// %0[1] : S -> T
static constexpr OpSyntax AccessSyntax{
    [](Printer &printer, Operation &op) {
      printer << " " << op.getOperand(0) << "[" << op.getInteger("index")
              << "] : " << op.getOperand(0).getType() << " -> " << op.getResult().getType();
    },
    [](Reader &reader, OperationState &state) {
      state.operands = {reader.readOperand()};
      reader.expect("[");
      state.attributes.set("index", IntegerAttr::get(reader.getContext(), reader.readInteger()));
      reader.expect("]");
      reader.expect(":");
      reader.readTypeOf(state.operands.front());
      reader.expect("->");
      state.resultTypes = {reader.readType()};
    }};

namespace ops {

constexpr OpDefinition StructConstant{"toy.struct_constant", 0, 1, Pure, verifyConstant,
                                      &ConstantSyntax};
constexpr OpDefinition StructMake{"toy.struct_make", atLeast(1), 1, Pure, verifyMake};
constexpr OpDefinition StructAccess{"toy.struct_access", 1, 1, Pure, verifyAccess, &AccessSyntax};
constexpr OpDefinition StructInsert{"toy.struct_insert", 2, 1, Pure, verifyInsert};

ArrayRef<const OpDefinition *> getStructOps() {
  static constexpr std::array All = {&StructConstant, &StructMake, &StructAccess, &StructInsert};
  return All;
}

} // namespace ops
} // namespace toy
