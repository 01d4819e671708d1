// Once each tensor has its place, a tensor is simply replaced by the buffer that it was written to.
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/passes/Passes.h"

namespace toy {

/// The name of the global that holds each literal.
using GlobalNames = DenseMap<Attribute, Attribute>;

static Type convert(Type type, Context &context) {
  auto tensor = type.dyn_cast<TensorType>();
  return tensor ? MemRefType::get(context, tensor) : type;
}

/// The run-time library takes buffers of any shape.
static void castRuntimeArguments(Operation &call, LoopBuilder &builder) {
  Context &context = builder.getContext();
  for (OpOperand &use : call.getOpOperands())
    if (use.get().getType().isa<MemRefType>())
      builder.setOperand(
          use, builder.createValue(
                   memref::Cast, use.get(),
                   convert(TensorType::getUnranked(context, getElementType(use.get().getType())),
                           context)));
}

static Attribute getGlobalName(Attribute value, Module &module, GlobalNames &names) {
  Attribute &name = names[value];
  if (name)
    return name;
  Builder builder(module.getContext());
  name = builder.getStringAttr("literal." + std::to_string(names.size()));
  builder.setInsertionPointToEnd(module.getGlobals());
  builder.create(memref::Global, {}, {}, {{attr::GlobalName, name}, {attr::Elements, value}});
  return name;
}

static void convert(Operation &op, LoopBuilder &builder, GlobalNames &names) {
  if (op.is(nest::Extract)) {
    builder.replaceOp(op, builder.load(op.getOperand(), op.getOperands(nest::ExtractOp::Indices)));
  } else if (op.is(nest::ExtractFlat)) {
    Value buffer = op.getOperand();
    Type row = MemRefType::get(builder.getContext(), countElements(getShapeOf(buffer.getType())),
                               getElementType(buffer.getType()));
    Values operands = {buffer};
    if (isDynamic(row))
      operands.push_back(builder.getProduct(builder.getExtents(buffer)));
    builder.replaceOp(op, builder.load(builder.createValue(memref::ReinterpretCast, operands, row),
                                       op.getOperand(nest::ExtractOp::Indices)));
  } else if (op.is(nest::Dim)) {
    builder.replaceOp(op, builder.createValue(memref::Dim, op.getOperands(), builder.indexType));
  } else if (op.is(nest::Insert)) {
    builder.store(op.getOperand(nest::InsertOp::Element), op.getOperand(nest::InsertOp::Tensor),
                  op.getOperands(nest::InsertOp::Indices));
    builder.replaceOp(op, op.getOperand());
  } else if (op.is(nest::Constant)) {
    Attribute value = op.getAttrs().get(attr::Elements);
    Attribute name = getGlobalName(value, *op.getParentFunction().getParent(), names);
    builder.replaceOp(op, builder.createValue(memref::GetGlobal, {}, op.getResult().getType(),
                                              {{attr::GlobalName, name}, {attr::Elements, value}}));
  } else if (op.is(func::Call) && getCallee(op).isDeclaration()) {
    castRuntimeArguments(op, builder);
  }
}

static void convertBody(Function function, GlobalNames &names) {
  LoopBuilder builder(function);
  auto retype = [&](ArrayRef<Value> values) {
    for (Value value : values)
      if (value.getType().isa<TensorType>())
        builder.setType(value, convert(value.getType(), builder.getContext()));
  };
  retype(function.getBody().getArguments());
  function.walk([&](Operation &op) {
    retype(op.getResults());
    for (Region &region : op.getRegions())
      retype(region.getBlock().getArguments());
  });
  function.walk([&](Operation &op) {
    builder.setInsertionPoint(op);
    convert(op, builder, names);
  });
}

static void convertSignature(Function function) {
  auto convertAll = [&](ArrayRef<Type> types) {
    return llvm::map_to_vector(types,
                               [&](Type type) { return convert(type, function.getContext()); });
  };
  function.setType(convertAll(function.getType().getInputs()),
                   convertAll(function.getType().getResults()));
}

void writeIntoDestinations(const Destinations &destinations, LoopBuilder &builder) {
  for (auto [op, fresh] : destinations) {
    // By now, a tensor that is updated in place has been replaced by its buffer.
    Value buffer = fresh ? fresh : Nest(*op).getDestination();
    builder.setInsertionPoint(*op);
    if (op->is(nest::Load))
      builder.callRuntime(op->get(attr::Callee), buffer, op->get(attr::Path));
    else if (isNest(*op))
      builder.redirect(*op, Nest(*op).getDestination() ? concatenate(buffer, Nest(*op).getOffsets())
                                                       : builder.getWholeWindow(buffer));
    builder.replaceOp(*op, buffer);
  }
}

void convertToBuffers(Module &module) {
  GlobalNames names;
  for (Function function : module.getFunctions()) {
    if (!function.isDeclaration())
      convertBody(function, names);
    convertSignature(function);
  }
}

} // namespace toy
