// Copies a function operation by operation. A struct stands for the list of its tensors, so each of
// those gets an adjoint of its own, or none.
#include "ch4/grad/Flatten.h"

#include "ch2/dialect/Ops.h"
#include "ch3/StructOps.h"
#include "ch4/passes/Passes.h"

namespace toy {

static SmallVector<Type> flattenTypes(ArrayRef<Type> types) {
  SmallVector<Type> flat;
  for (Type type : types)
    flat.append(isStruct(type) ? flattenTypes(getFieldTypes(type)) : SmallVector<Type>{type});
  return flat;
}

static size_t countTensors(Type type) { return isStruct(type) ? getContents(type).tensors : 1; }

Values unpack(Builder &builder, ArrayRef<Value> values) {
  Values tensors;
  for (Value value : values) {
    if (!isStruct(value.getType()))
      tensors.push_back(value);
    else
      for (size_t i : llvm::seq(getFieldTypes(value.getType()).size()))
        tensors.append(unpack(builder, createStructAccess(builder, value, i)));
  }
  return tensors;
}

Value pack(Builder &builder, Type type, ArrayRef<Value> &tensors) {
  if (!isStruct(type))
    return tensors.consume_front();
  Values fields;
  for (Type field : getFieldTypes(type))
    fields.push_back(pack(builder, field, tensors));
  return fields.empty() ? materializeConstant(builder, ArrayAttr::get(builder.getContext(), {}))
                        : builder.createValue(ops::StructMake, fields, type);
}

static Values copyConstant(Builder &builder, Attribute value) {
  auto fields = value.dyn_cast<ArrayAttr>();
  if (!fields)
    return {materializeConstant(builder, value)};
  Values tensors;
  for (Attribute field : fields.getValue())
    tensors.append(copyConstant(builder, field));
  return tensors;
}

Flattener::Flattener(Module &module)
    : FlatValues(countTensors), module(module), graph(module), rewriter(module.getContext()) {}

Function Flattener::flatten(Function function) {
  if (Function known = copies.lookup(function))
    return known;
  Context &context = module.getContext();
  FunctionType type = FunctionType::get(context, flattenTypes(function.getType().getInputs()),
                                        flattenTypes(function.getType().getResults()));
  Function flat =
      Function::create(context, function.getLoc(), (function.getName() + ".flat").str(), type);
  module.push_back(copies[function] = flat);
  rewriter.buildRegion(flat.getRegion(), type.getInputs(), ops::Return,
                       [&](ArrayRef<Value> all) { return copyBlock(function.getBody(), all); });
  readThroughViews(flat);
  eliminateCommonSubexpressions(flat.getBody(), context);
  return flat;
}

/// Gives what stands for the operands of the terminator.
Values Flattener::copyBlock(Block &block, ArrayRef<Value> arguments) {
  bind(block.getArguments(), arguments);
  for (Operation &op : llvm::drop_end(block)) {
    rewriter.setLoc(op.getLoc());
    bind(op.getResults(), copy(op));
  }
  rewriter.setLoc(block.getTerminator().getLoc());
  return getAll(block.getTerminator().getOperands());
}

Values Flattener::copy(Operation &op) {
  if (op.is(ops::While) || op.getAttr(attr::Stops))
    return copyAsCountedWhile(op);
  if (op.is(ops::If) || op.is(ops::For))
    return copyBranchOrFor(op);
  if (op.is(ops::GenericCall))
    return copyCall(op);
  if (op.is(ops::StructConstant))
    return copyConstant(rewriter, op.getAttr(attr::FieldValues));
  if (op.is(ops::StructMake) || op.is(ops::StructAccess) || op.is(ops::StructInsert))
    return pickParts(op);
  Values x = getAll(op.getOperands());
  // As plain arithmetic, the backward pass can repeat it.
  if (op.is(ops::TakeSteps)) {
    Value way = createInferred(rewriter, ops::Mul, {x[StepsOp::Turn], x[StepsOp::Step]});
    return {createInferred(rewriter, ops::Add, {x[StepsOp::Lower], way})};
  }
  Values operands; // A launch still takes structs.
  for (ArrayRef<Value> rest = x; Value operand : op.getOperands())
    operands.push_back(pack(rewriter, operand.getType(), rest));
  return rewriter.create(op.getDefinition(), operands, getTypes(op.getResults()), op.getAttrs())
      .getResults();
}

Values Flattener::copyBranchOrFor(Operation &op) {
  Operation &flat = rewriter.create(op.getDefinition(), getAll(op.getOperands()),
                                    flattenTypes(getTypes(op.getResults())));
  for (unsigned i : llvm::seq(op.getDefinition().regions))
    rewriter.buildRegion(flat.getRegion(i), flattenTypes(getTypes(op.getBody(i).getArguments())),
                         ops::Yield,
                         [&](ArrayRef<Value> all) { return copyBlock(op.getBody(i), all); });
  return dropUnchanged(flat, rewriter);
}

/// For a `while`, and for a `for` that can stop early. The backward pass will take as many turns.
Values Flattener::copyAsCountedWhile(Operation &loop) {
  auto make = [&](const OpDefinition &definition, ArrayRef<Value> operands) {
    return createInferred(rewriter, definition, operands);
  };
  Values bounds = loop.is(ops::For)
                      ? getAll({loop.getOperand(ForOp::Lower), loop.getOperand(ForOp::Upper)})
                      : Values();
  Value zero = createScalar(rewriter, 0);
  Values initial = concatenate(zero, getAll(getInitial(loop)));
  SmallVector<Type> types = getTypes(initial);
  Operation &flat = rewriter.create(ops::While, initial, types);

  rewriter.buildRegion(flat.getRegion(0), types, ops::Condition, [&](ArrayRef<Value> carried) {
    if (loop.is(ops::While))
      return concatenate(copyBlock(loop.getBody(0), carried.drop_front()).front(), carried);
    Value turns = make(ops::Sub, {bounds[ForOp::Upper], bounds[ForOp::Lower]});
    Value isInRange = make(ops::Lt, {carried.front(), turns});
    return concatenate(make(ops::Where, {carried.back(), zero, isInRange}), carried);
  });
  rewriter.buildRegion(flat.getRegion(1), types, ops::Yield, [&](ArrayRef<Value> carried) {
    Value turn = carried.consume_front();
    Values variable =
        loop.is(ops::For) ? Values{make(ops::Add, {bounds[ForOp::Lower], turn})} : Values();
    Values next = copyBlock(loop.getRegions().back().getBlock(), concatenate(variable, carried));
    return concatenate(make(ops::Add, {turn, createScalar(rewriter, 1)}), next);
  });
  return Values(ArrayRef(dropUnchanged(flat, rewriter)).drop_front());
}

/// What a called function saves is copied to the tape, and what an inlined one saves may not be.
Values Flattener::copyCall(Operation &call) {
  Function callee = module.getCallee(call);
  Function flat = flatten(callee);
  Operation &copied = rewriter.createCall(ops::GenericCall, flat, getAll(call.getOperands()));
  if (findReasonToKeep(callee, countOperations(flat.getBody()), graph))
    return copied.getResults();
  Builder::InsertionGuard guard(rewriter);
  Values results = inlineCall(copied, flat, rewriter);
  rewriter.eraseOp(copied);
  return results;
}

} // namespace toy
