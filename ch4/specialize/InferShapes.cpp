// Walks one function forwards, and sets the type of each value from those of its operands.
// Static arithmetic is folded on the way, so "static" comes to mean "is a toy.constant".
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Scalars.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch3/StructOps.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch4/specialize/Specializer.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

bool isKnown(Type type) {
  if (auto tensor = type.dyn_cast<TensorType>())
    return tensor.isRanked();
  return type.isa<StructType>() && llvm::all_of(getFieldTypes(type), isKnown);
}

std::string formatShapes(Type type) {
  if (auto tensor = type.dyn_cast<TensorType>())
    return tensor.isRanked() ? formatShape(tensor.getShape()) : "<*>";
  SmallVector<std::string> fields;
  for (Type field : getFieldTypes(type))
    fields.push_back(formatShapes(field));
  return "{" + llvm::join(fields, ", ") + "}";
}

namespace {

bool areKnown(ArrayRef<Value> values) { return llvm::all_of(getTypes(values), isKnown); }

void checkIfKnown(Value condition) {
  if (isKnown(condition.getType()))
    checkCondition(getShape(condition));
}

class ShapeInference {
public:
  ShapeInference(const Specialization &self, Specializer &specializer)
      : self(self), specializer(specializer), context(self.function.getContext()),
        rewriter(context) {}

  bool run() {
    infer(self.function.getBody());
    return isComplete;
  }

private:
  void infer(Block &block);
  void infer(Operation &op);
  void inferIf(Operation &op);
  void inferLoop(Operation &op, unsigned numBounds);
  void inferReturn(Operation &op);
  void inferCall(Operation &op);
  bool inferFromModel(Operation &op);
  void inferTensorOp(Operation &op);
  Type inferStructType(Operation &op);

  void setType(Value value, Type type);
  void flow(ArrayRef<Value> from, ArrayRef<Value> to);
  void requireAgreement(Operation &join, ArrayRef<Value> first, ArrayRef<Value> second,
                        StringRef rule);

  const Specialization &self;
  Specializer &specializer;
  Context &context;
  Rewriter rewriter;
  bool isComplete = true;
};

/// After an error the results stay unknown, and whatever uses them is passed over in silence.
void ShapeInference::infer(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    Location loc = op.getLoc();
    try {
      infer(op);
    } catch (const ProgramError &error) {
      specializer.report(self, {loc, error.what()});
    }
  }
  // Folding leaves the operands of static arithmetic behind.
  for (Operation &op : llvm::make_early_inc_range(block))
    if (op.is(ops::Constant) && !op.getResult().hasUses())
      rewriter.eraseOp(op);
}

void ShapeInference::infer(Operation &op) {
  bool hasOperandShapes = areKnown(op.getOperands());
  isComplete &= hasOperandShapes;
  if (op.is(ops::If))
    return inferIf(op);
  if (op.is(ops::For) || op.is(ops::While))
    return inferLoop(op, op.is(ops::For) ? 2 : 0);
  if (op.is(ops::Condition))
    return checkIfKnown(op.getOperand(0));
  if (!hasOperandShapes)
    return;
  if (op.is(ops::Return))
    return inferReturn(op);
  if (op.hasTrait(CallLike))
    return inferCall(op);
  if (op.getNumResults() == 0 || inferFromModel(op))
    return;
  if (op.hasTrait(OnTensors))
    return inferTensorOp(op);
  setType(op.getResult(), inferStructType(op));
}

void ShapeInference::inferIf(Operation &op) {
  SmallVector<Operation *, 2> yields;
  for (Region &region : op.getRegions()) {
    infer(region.getBlock());
    if (region.getBlock().getTerminator().is(ops::Yield))
      yields.push_back(&region.getBlock().getTerminator());
  }
  requireAgreement(op, yields.front()->getOperands(), yields.back()->getOperands(),
                   "shapes must agree after an 'if', but a variable has");
  for (Operation *yield : yields)
    flow(yield->getOperands(), op.getResults());
  checkIfKnown(op.getOperand(0));
}

void ShapeInference::inferLoop(Operation &op, unsigned numBounds) {
  Values initial = op.getOperands(numBounds);
  unsigned firstCarried = numBounds > 0 ? 1 : 0;
  if (numBounds > 0)
    setType(op.getBody().getArgument(0), TensorType::get(context, {}));
  for (Region &region : op.getRegions()) {
    flow(initial, region.getBlock().getArguments(firstCarried));
    infer(region.getBlock());
  }
  requireAgreement(op, initial, op.getRegions().back().getBlock().getTerminator().getOperands(),
                   "shapes must agree around a loop, but a variable has");
  flow(initial, op.getResults());
}

void ShapeInference::inferReturn(Operation &op) {
  FunctionType type = self.function.getType();
  SmallVector<Type> returned = getTypes(op.getOperands());
  for (auto [earlier, now] : llvm::zip(type.getResults(), returned))
    if (!earlier.isCompatibleWith(now))
      fail("shapes must agree between a function's returns, but this has " + formatShapes(now) +
           " and another has " + formatShapes(earlier));
  if (!llvm::equal(type.getResults(), returned)) {
    self.function.setType(type.getInputs(), returned);
    specializer.notifyResultFound();
  }
}

void ShapeInference::inferCall(Operation &op) {
  // Only IR that was written by hand can state a parameter's shape.
  FunctionType declared = getCallee(op).getType();
  for (auto [argument, input] : llvm::zip(op.getOperands(), declared.getInputs()))
    if (!argument.getType().isCompatibleWith(input))
      fail("this passes shape " + formatShapes(argument.getType()) + " for a parameter of shape " +
           formatShapes(input));

  auto [callee, arguments] = specializer.specializeCallee(op, self);
  Operation &call = rewriter.rebuild(op, arguments, getTypes(op.getResults()));
  rewriter.setAttr(call, "callee", rewriter.getStringAttr(callee.getName()));
  rewriter.replaceOp(op, call.getResults());
  if (inferFromModel(call))
    return;
  for (auto [result, type] : llvm::zip(call.getResults(), callee.getType().getResults()))
    setType(result, type);
}

bool ShapeInference::inferFromModel(Operation &op) {
  auto model = specializer.models.find(&op.getDefinition());
  if (model == specializer.models.end())
    return false;
  if (Type type = model->second.inferType(op))
    setType(op.getResult(), type);
  return true;
}

void ShapeInference::inferTensorOp(Operation &op) {
  ShapeQuery query(op);
  setType(op.getResult(), TensorType::get(context, query.inferShape()));

  std::optional<double> value;
  if (op.is(ops::Dim))
    value = double(query.getShape(0)[query.getAxis()]);
  else if (op.hasTrait(KeepsStatic))
    value = evaluateOnConstants(op);
  if (value) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, createScalar(rewriter, *value));
  }
}

/// A named struct has done its work in the front end, and becomes a literal one here.
Type ShapeInference::inferStructType(Operation &op) {
  if (op.is(ops::StructConstant))
    return getTypeOfConstant(context, op.getAttrs().get("value"));
  if (op.is(ops::StructMake))
    return StructType::get(context, getTypes(op.getOperands()));
  SmallVector<Type> fields(getFieldTypes(op.getOperand(0).getType()));
  Type &field = fields[op.getInteger("index")];
  if (op.is(ops::StructAccess))
    return field;
  field = op.getOperand(1).getType();
  return StructType::get(context, fields);
}

void ShapeInference::setType(Value value, Type type) {
  if (!isKnown(type))
    isComplete = false;
  else if (!value.getType().isCompatibleWith(type))
    fail("this has shape " + formatShapes(type) + ", but its type says " +
         formatShapes(value.getType()));
  else if (value.getType() != type)
    rewriter.setType(value, type);
}

void ShapeInference::flow(ArrayRef<Value> from, ArrayRef<Value> to) {
  for (auto [source, target] : llvm::zip_equal(from, to))
    setType(target, source.getType());
}

void ShapeInference::requireAgreement(Operation &join, ArrayRef<Value> first,
                                      ArrayRef<Value> second, StringRef rule) {
  for (auto [a, b] : llvm::zip_equal(first, second)) {
    if (!areKnown({a, b}) || a.getType() == b.getType())
      continue;
    Diagnostic error{join.getLoc(), rule.str() + " " + formatShapes(a.getType()) +
                                        " on one path and " + formatShapes(b.getType()) +
                                        " on the other"};
    for (Value value : {a, b})
      if (Operation *source = value.getDefiningOp())
        error.note(source->getLoc(), "shape " + formatShapes(value.getType()) + " comes from here");
    specializer.report(self, error);
    fail(error.message); // Leaves the results unknown. Its place has been reported already.
  }
}

} // namespace

bool inferShapes(const Specialization &specialization, Specializer &specializer) {
  return ShapeInference(specialization, specializer).run();
}

} // namespace toy
