// Walks one function forwards, and sets the type of each value from those of its operands.
// Static arithmetic is folded on the way, so "static" comes to mean "is a toy.constant".
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch3/StructOps.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch4/specialize/Specializer.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

bool isKnown(Type type) { return getContents(type).hasEveryShape; }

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

bool keepsConstant(Operation &call, Function callee) {
  Values operands = call.getOperands();
  return llvm::any_of(ArrayRef(operands).take_front(callee.getNumArguments()),
                      [](Value operand) { return getScalarConstant(operand).has_value(); });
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
  void inferLoop(Operation &op);
  void inferReturn(Operation &op);
  void inferCall(Operation &op);
  void applyTypeRule(Operation &op);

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
    return inferLoop(op);
  if (op.is(ops::Condition))
    return checkIfKnown(op.getOperand());
  if (!hasOperandShapes)
    return;
  if (op.is(ops::Return))
    return inferReturn(op);
  if (isJump(op))
    return requireAgreement(op, getInitial(*getEnclosingLoop(op)), op.getOperands(),
                            "shapes must agree around a loop, but a variable has");
  if (op.hasTrait(CallLike))
    return inferCall(op);
  if (op.getDefinition().inferType)
    applyTypeRule(op);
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
  checkIfKnown(op.getOperand());
}

void ShapeInference::inferLoop(Operation &op) {
  bool isFor = op.is(ops::For);
  Values initial = getInitial(op);
  if (isFor)
    setType(op.getBody().getArgument(0), TensorType::get(context, {}));
  for (Region &region : op.getRegions()) {
    flow(initial, region.getBlock().getArguments(isFor ? 1 : 0));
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
  rewriter.setAttr(call, attr::Callee, rewriter.getStringAttr(callee.getName()));
  rewriter.replaceOp(op, call.getResults());
  rewriter.notifyChosen("specialize", call,
                        keepsConstant(call, callee) ? "not for a constant that no shape depends on"
                                                    : "");
  if (call.getDefinition().inferType)
    return applyTypeRule(call);
  for (auto [result, type] : llvm::zip(call.getResults(), callee.getType().getResults()))
    setType(result, type);
}

void ShapeInference::applyTypeRule(Operation &op) {
  if (Type type = TypeQuery(op).inferType())
    setType(op.getResult(), type);
  if (std::optional<double> value = evaluateStatic(op)) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, createScalar(rewriter, *value));
  }
}

void ShapeInference::setType(Value value, Type type) {
  if (!isKnown(type))
    isComplete = false;
  else if (getContents(value.getType()).hasAnyShape && !value.getType().isCompatibleWith(type))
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
