// Defines the struct operations: what they must satisfy, their text, their types and their meaning.
#include "ch3/StructOps.h"

#include "ch2/dialect/Ops.h"
#include "ch2/interp/Handlers.h"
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
  for (Attribute field : array.getValue())
    if (!fieldTypes.emplace_back(getTypeOfConstant(context, field)))
      return {};
  return StructType::get(context, fieldTypes);
}

Value materializeConstant(Builder &builder, Attribute value) {
  if (auto dense = value.dyn_cast<DenseElementsAttr>())
    return createConstant(builder, dense);
  return builder.createValue(ops::StructConstant, {},
                             getTypeOfConstant(builder.getContext(), value),
                             {{attr::FieldValues, value}});
}

size_t getFieldOffset(Operation &op) {
  ArrayRef<Type> fields = getFieldTypes(op.getOperand(FieldOp::Struct).getType());
  return getContents(fields.take_front(op.get(attr::Field))).tensors;
}

Value createStructAccess(Builder &builder, Value base, size_t index) {
  Type type = getFieldTypes(base.getType())[index];
  Attribute position = builder.getIntegerAttr(int64_t(index));
  return builder.createValue(ops::StructAccess, base, type, {{attr::Field, position}});
}

Value createCast(Builder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (!isStruct(type))
    return builder.createValue(ops::Cast, value, type);
  Values fields;
  for (auto [i, field] : llvm::enumerate(getFieldTypes(type)))
    fields.push_back(createCast(builder, createStructAccess(builder, value, i), field));
  return builder.createValue(ops::StructMake, fields, type);
}

static void verifyConstant(Operation &op) {
  Type type =
      getTypeOfConstant(op.getParentFunction().getContext(), requireAttr(op, attr::FieldValues));
  require(type && type.isCompatibleWith(op.getResult().getType()),
          "has a value that does not match its type");
}

bool holdTooManyTensors(ArrayRef<Type> fieldTypes) {
  return getContents(fieldTypes).leaves > 10'000;
}

static void verifyMake(Operation &op) {
  Type type = op.getResult().getType();
  require(isStruct(type) && areCompatible(getTypes(op.getOperands()), getFieldTypes(type)),
          "needs one operand for each field of its result");
  require(!holdTooManyTensors(getFieldTypes(type)),
          "makes a struct with more than the limit of 10,000 tensors");
}

static size_t requireField(Operation &op) {
  Type base = op.getOperand().getType();
  auto index = uint64_t(requireAttr(op, attr::Field).getValue());
  require(isStruct(base) && index < getFieldTypes(base).size(), "needs a struct with that field");
  return index;
}

static void verifyAccess(Operation &op) {
  size_t index = requireField(op);
  require(
      op.getResult().getType().isCompatibleWith(getFieldTypes(op.getOperand().getType())[index]),
      "does not match the type of the field");
}

/// The new field may have another shape than the old one.
static void verifyInsert(Operation &op) {
  size_t index = requireField(op);
  SmallVector<Type> fieldTypes(getFieldTypes(op.getOperand().getType()));
  fieldTypes[index] = op.getOperand(FieldOp::NewField).getType();
  Type type = op.getResult().getType();
  require(isStruct(type) && areCompatible(fieldTypes, getFieldTypes(type)),
          "needs a result with the new field and the other old ones");
}

// [dense<1.0> : T, [...]] : S
static constexpr OpSyntax ConstantSyntax{
    [](Printer &printer, Operation &op) {
      printer << " " << op.getAttr(attr::FieldValues) << " : " << op.getResult().getType();
    },
    [](Reader &reader, OperationState &state) {
      state.attributes.set(attr::FieldValues, reader.readAttribute());
      reader.expect(":");
      state.resultTypes = {reader.readType()};
    }};

// %0[1] : S -> T
static constexpr OpSyntax AccessSyntax{
    [](Printer &printer, Operation &op) {
      printer << " " << op.getOperand() << "[" << op.get(attr::Field)
              << "] : " << op.getOperand().getType() << " -> " << op.getResult().getType();
    },
    [](Reader &reader, OperationState &state) {
      state.operands = {reader.readOperand()};
      reader.expect("[");
      state.attributes.set(attr::Field,
                           IntegerAttr::get(reader.getContext(), reader.readInteger()));
      reader.expect("]");
      reader.expect(":");
      reader.readTypeOf(state.operands.front());
      reader.expect("->");
      state.resultTypes = {reader.readType()};
    }};

namespace {
struct Struct : Object {
  explicit Struct(RuntimeValues fields) : fields(std::move(fields)) {}
  RuntimeValues fields;
};
} // namespace

static RuntimeValue makeStruct(RuntimeValues fields) {
  return {.object = new Struct(std::move(fields))};
}

static RuntimeValue evaluateConstant(Attribute value) {
  if (auto dense = value.dyn_cast<DenseElementsAttr>())
    return makeTensor(dense.getType().getShape(), dense.getElements());
  RuntimeValues fields;
  auto array = value.cast<ArrayAttr>();
  for (Attribute field : array.getValue())
    fields.push_back(evaluateConstant(field));
  return makeStruct(std::move(fields));
}

/// A named struct has done its work in the front end, so these rules all give literal ones.
static Type inferInsert(const TypeQuery &query) {
  SmallVector<Type> fields(getFieldTypes(query.op.getOperand(FieldOp::Struct).getType()));
  fields[query.op.get(attr::Field)] = query.op.getOperand(FieldOp::NewField).getType();
  return StructType::get(query.context, fields);
}

static void runInsert(Execution &execution) {
  RuntimeValues fields = execution[FieldOp::Struct].as<Struct>().fields;
  fields[execution.getOp().get(attr::Field)] = execution[FieldOp::NewField];
  execution.result() = makeStruct(std::move(fields));
}

namespace ops {

const OpDefinition StructConstant{
    .name = "toy.struct_constant",
    .traits = Pure,
    .verify = verifyConstant,
    .syntax = &ConstantSyntax,
    .inferType =
        [](const TypeQuery &query) {
          return getTypeOfConstant(query.context, query.op.getAttr(attr::FieldValues));
        },
    .run =
        [](Execution &e) { e.result() = evaluateConstant(e.getOp().getAttr(attr::FieldValues)); }};

const OpDefinition StructMake{.name = "toy.struct_make",
                              .operands = atLeast(1),
                              .traits = Pure,
                              .verify = verifyMake,
                              .inferType = [](const TypeQuery &query) -> Type {
                                return StructType::get(query.context,
                                                       getTypes(query.op.getOperands()));
                              },
                              .run = [](Execution &e) { e.result() = makeStruct(e.takeFrom(0)); }};

const OpDefinition StructAccess{
    .name = "toy.struct_access",
    .operands = 1,
    .traits = Pure,
    .verify = verifyAccess,
    .syntax = &AccessSyntax,
    .inferType =
        [](const TypeQuery &query) {
          return getFieldTypes(query.op.getOperand().getType())[query.op.get(attr::Field)];
        },
    .run = [](Execution &e) { e.result() = e[0].as<Struct>().fields[e.getOp().get(attr::Field)]; }};

const OpDefinition StructInsert{.name = "toy.struct_insert",
                                .operands = 2,
                                .traits = Pure,
                                .verify = verifyInsert,
                                .inferType = inferInsert,
                                .run = runInsert};

} // namespace ops
} // namespace toy
