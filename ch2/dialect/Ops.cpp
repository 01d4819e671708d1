// The list of the Toy dialect's operations, and shorthand for building and inspecting them.
#include "ch2/dialect/TypeQuery.h"

namespace toy {

static std::vector<const OpDefinition *> &getList() {
  static std::vector<const OpDefinition *> list;
  return list;
}

ToyOp::ToyOp(const OpDefinition &row) : OpDefinition(row) { getList().push_back(this); }

ArrayRef<const OpDefinition *> ops::getAll() { return getList(); }

Value createConstant(Builder &builder, DenseElementsAttr value) {
  return builder.createValue(ops::Constant, {}, value.getType(), {{attr::Elements, value}});
}

Value createScalar(Builder &builder, double value) {
  Context &context = builder.getContext();
  return createConstant(builder,
                        DenseElementsAttr::get(context, TensorType::get(context, {}), value));
}

DenseElementsAttr getConstant(Value value) {
  Operation *op = getDefiningOp(value, ops::Constant);
  return op ? op->getAttr(attr::Elements) : DenseElementsAttr();
}

std::optional<double> getScalarConstant(Value value) {
  DenseElementsAttr constant = getConstant(value);
  if (!constant || !constant.getType().isScalar())
    return std::nullopt;
  return constant.getElements().front();
}

ArrayRef<int64_t> getShape(Value value) { return value.getType().cast<TensorType>().getShape(); }

bool mayFail(Operation &op) {
  if (!op.hasTrait(OnTensors) && !op.is(ops::If))
    return false;
  return llvm::any_of(op.getOperands(), [](Value operand) {
    auto type = operand.getType().dyn_cast<TensorType>();
    return type && (type.isDynamic() || countElements(type.getShape()) == 0 ||
                    getDefiningOp(operand, ops::CheckSize));
  });
}

Value createInferred(Builder &builder, const OpDefinition &definition, ArrayRef<Value> operands,
                     AttributeList attributes) {
  Type unknown = TensorType::getUnranked(builder.getContext());
  Value result = builder.createValue(definition, operands, unknown, std::move(attributes));
  if (!llvm::is_contained(getTypes(operands), unknown))
    result.setType(TypeQuery(*result.getDefiningOp()).inferType());
  return result;
}

} // namespace toy
