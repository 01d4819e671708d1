// Once each tensor has its place, a tensor is simply replaced by the buffer that it was written to.
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/passes/Passes.h"

namespace toy {
namespace {

class Converter {
public:
  explicit Converter(Module &module) : module(module), context(module.getContext()) {}

  void convertBody(Function function);
  void convertSignature(Function function);

private:
  void convert(Operation &op, LoopBuilder &builder);
  void castRuntimeArguments(Operation &call, LoopBuilder &builder);
  Attribute getGlobalName(Attribute value);

  Type convert(Type type) const {
    auto tensor = type.dyn_cast<TensorType>();
    return tensor ? MemRefType::get(context, tensor) : type;
  }

  Module &module;
  Context &context;
  DenseMap<Attribute, Attribute> globalNames;
};

void Converter::convertBody(Function function) {
  LoopBuilder builder(function);
  auto retype = [&](ArrayRef<Value> values) {
    for (Value value : values)
      if (value.getType().isa<TensorType>())
        builder.setType(value, convert(value.getType()));
  };
  retype(function.getBody().getArguments());
  function.walk([&](Operation &op) {
    retype(op.getResults());
    for (Region &region : op.getRegions())
      retype(region.getBlock().getArguments());
  });
  function.walk([&](Operation &op) {
    builder.setInsertionPoint(op);
    convert(op, builder);
  });
}

void Converter::convertSignature(Function function) {
  auto convertAll = [&](ArrayRef<Type> types) {
    return llvm::map_to_vector(types, [&](Type type) { return convert(type); });
  };
  function.setType(convertAll(function.getType().getInputs()),
                   convertAll(function.getType().getResults()));
}

void Converter::convert(Operation &op, LoopBuilder &builder) {
  if (op.is(nest::Extract)) {
    builder.replaceOp(op, builder.load(op.getOperand(), op.getOperands(nest::ExtractOp::Indices)));
  } else if (op.is(nest::ExtractFlat)) {
    Value buffer = op.getOperand();
    Type row = MemRefType::get(context, countElements(getShapeOf(buffer.getType())),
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
    builder.replaceOp(op, builder.createValue(
                              memref::GetGlobal, {}, op.getResult().getType(),
                              {{attr::GlobalName, getGlobalName(value)}, {attr::Elements, value}}));
  } else if (op.is(func::Call) && module.getCallee(op).isDeclaration()) {
    castRuntimeArguments(op, builder);
  }
}

/// The run-time library takes buffers of any shape.
void Converter::castRuntimeArguments(Operation &call, LoopBuilder &builder) {
  for (OpOperand &use : call.getOpOperands())
    if (use.get().getType().isa<MemRefType>())
      builder.setOperand(
          use, builder.createValue(
                   memref::Cast, use.get(),
                   convert(TensorType::getUnranked(context, getElementType(use.get().getType())))));
}

Attribute Converter::getGlobalName(Attribute value) {
  Attribute &name = globalNames[value];
  if (name)
    return name;
  Builder builder(context);
  name = builder.getStringAttr("literal." + std::to_string(globalNames.size()));
  builder.setInsertionPointToEnd(module.getGlobals());
  builder.create(memref::Global, {}, {}, {{attr::GlobalName, name}, {attr::Elements, value}});
  return name;
}

} // namespace

static void writeInto(Operation &op, Value buffer, LoopBuilder &builder) {
  builder.setInsertionPoint(op);
  if (op.is(nest::Load))
    builder.callRuntime(op.get(attr::Callee), buffer, op.get(attr::Path));
  else if (isNest(op))
    builder.redirect(op, Nest(op).getDestination() ? concatenate(buffer, Nest(op).getOffsets())
                                                   : builder.getWholeWindow(buffer));
  builder.replaceOp(op, buffer);
}

/// A destination may be the result of an earlier operation in the list, so all are traced back
/// to their buffers before any is replaced.
void writeIntoDestinations(const Destinations &destinations, LoopBuilder &builder) {
  DenseMap<Value, Value> buffers;
  for (auto [op, destination] : destinations) {
    Value buffer = buffers.lookup_or(destination, destination);
    buffers[op->getResult()] = buffer;
  }
  for (Operation *op : llvm::make_first_range(destinations))
    writeInto(*op, buffers.at(op->getResult()), builder);
}

void convertToBuffers(Module &module) {
  Converter converter(module);
  for (Function function : module.getFunctions()) {
    if (!function.isDeclaration())
      converter.convertBody(function);
    converter.convertSignature(function);
  }
}

} // namespace toy
