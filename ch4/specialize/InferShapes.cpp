// Walks one function forwards, and sets the type of each value from those of its operands.
// Static arithmetic is folded on the way, so "static" comes to mean "is a toy.constant".
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch3/StructOps.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch4/specialize/Specializer.h"
#include "common/runtime/Checks.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

namespace {

bool areKnown(ArrayRef<Value> values) { return llvm::all_of(getTypes(values), isKnown); }

void checkIfKnown(Value condition) {
  if (isKnown(condition.getType()))
    checkCondition(getShape(condition));
}

std::string explainWrongType(Type found, Type stated) {
  return "this has shape " + formatShapes(found) + ", but its type says " + formatShapes(stated);
}

/// How a message names what an `if` or a loop gives, or, with no `owner`, what a function does.
std::string nameJoined(Operation *owner, size_t i) {
  if (!owner)
    return "the result";
  Module &module = *owner->getParentFunction().getParent();
  SmallVector<StringRef, 2> names = module.joinedVariables.lookup(owner->getLoc().getPointer());
  return i < names.size() ? ("'" + names[i] + "'").str() : "a variable";
}

/// The operands that one path brings to a join.
using Path = llvm::MutableArrayRef<OpOperand>;

Path getEntry(Operation &loop) {
  return loop.getOpOperands().drop_front(loop.is(ops::For) ? ForOp::Inits : 0);
}

class ShapeInference {
public:
  ShapeInference(Specialization &self, Specializer &specializer)
      : self(self), specializer(specializer), context(self.function.getContext()),
        rewriter(context) {}

  void run();

private:
  void cloneBody();
  void infer(Block &block);
  void infer(Operation &op);
  void inferIf(Operation &op);
  void takePath(Operation &branch, Block &side);
  void inferLoop(Operation &op);
  SmallVector<Type> guessCarriedTypes(Operation &loop);
  void joinAroundLoop(Operation &loop, SmallVector<Type> types);
  void inferResults();
  void inferCall(Operation &op);
  void applyTypeRule(Operation &original);
  void fold(Operation &op);
  void foldAfterAll(Value value);
  void replaceByConstant(Operation &op, double value);
  SmallVector<Type> widenAll(SmallVector<Type> types, ArrayRef<Path> paths);
  bool join(ArrayRef<Path> paths, ArrayRef<Type> types, Operation *owner, StringRef where);
  void setTypes(ArrayRef<Value> values, ArrayRef<Type> types);

  Specialization &self;
  Specializer &specializer;
  Context &context;
  Rewriter rewriter;
  /// For the loops and for `pow`: the operation of the generic function that each is a copy of.
  DenseMap<Operation *, Operation *> originals;
  /// The constants that owe something to the value of a parameter.
  DenseSet<Value> fromParameters;
  /// Static values that need no parameter, but are not constants: a `pow` is left to the run.
  DenseSet<Value> unfolded;
  /// The jumps out of each loop. Those under null are the returns.
  DenseMap<Operation *, SmallVector<Path>> jumps;
  Operation *endOfBlock = nullptr; // A jump that has just been found to cut its block short.
};

void ShapeInference::run() {
  self.errors.clear();
  cloneBody();
  infer(self.function.getBody());
  if (!self.isStale)
    inferResults();
}

/// Mapping a parameter to a constant beforehand is all that it takes to drop it from the clone.
void ShapeInference::cloneBody() {
  IRMapping mapping;
  Block constants;
  rewriter.setInsertionPointToEnd(constants);
  for (auto [parameter, constant] :
       llvm::zip(self.generic.getBody().getArguments(), self.constants))
    if (constant) {
      rewriter.setLoc(constant->loc);
      mapping.map(parameter, createScalar(rewriter, constant->value));
      fromParameters.insert(mapping.lookup(parameter));
    }
  Function copy = clone(self.generic, mapping);
  self.function.getRegion().takeBody(copy.getRegion());
  copy.erase();

  self.generic.walk([&](Operation &op) {
    if ((op.is(ops::For) || op.is(ops::While) || op.is(ops::Pow)) && op.getNumResults() > 0)
      originals[mapping.lookup(op.getResult()).getDefiningOp()] = &op;
  });
  Block &body = self.function.getBody();
  for (auto [parameter, type] :
       llvm::zip_equal(body.getArguments(), self.function.getType().getInputs()))
    parameter.setType(type);
  rewriter.setInsertionPointToStart(body);
  while (!constants.empty())
    rewriter.insert(&*constants.begin());
}

/// After an error the results stay unknown, and whatever uses them is passed over in silence.
void ShapeInference::infer(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    Location loc = op.getLoc();
    try {
      infer(op);
    } catch (const ProgramError &error) {
      self.errors.push_back({loc, error.what()});
    }
    if (Operation *last = std::exchange(endOfBlock, nullptr)) {
      while (last->getNext())
        rewriter.eraseOp(block.getTerminator());
      break;
    }
  }
  // Folding leaves the operands of static arithmetic behind.
  for (Operation &op : llvm::make_early_inc_range(block))
    if (op.is(ops::Constant) && !op.getResult().hasUses()) {
      fromParameters.erase(op.getResult());
      rewriter.eraseOp(op);
    }
}

void ShapeInference::infer(Operation &op) {
  if (op.is(ops::If))
    return inferIf(op);
  if (op.is(ops::For) || op.is(ops::While))
    return inferLoop(op);
  if (op.is(ops::Condition))
    return checkIfKnown(op.getOperand());
  if (isJump(op))
    return jumps[op.is(ops::Return) ? nullptr : getEnclosingLoop(op)].push_back(op.getOpOperands());
  if (!areKnown(op.getOperands()))
    return;
  if (op.hasTrait(CallLike))
    return inferCall(op);
  if (op.getDefinition().inferType)
    applyTypeRule(op);
}

void ShapeInference::inferIf(Operation &op) {
  foldAfterAll(op.getOperand());
  if (std::optional<double> condition = getScalarConstant(op.getOperand());
      condition && !fromParameters.contains(op.getOperand())) {
    Block &side = op.getBody(*condition != 0 ? 0 : 1);
    infer(side);
    return takePath(op, side);
  }

  SmallVector<Path, 2> yields;
  for (Region &region : op.getRegions()) {
    infer(region.getBlock());
    if (region.getBlock().getTerminator().is(ops::Yield))
      yields.push_back(region.getBlock().getTerminator().getOpOperands());
  }
  Value condition = op.getOperand();
  if (yields.empty()) {
    // Both sides have turned out to jump. As in the front end, the second moves behind the `if`.
    Operation &first = rewriter.rebuild(op, condition, {});
    op.getRegion(1).takeBody(first.getRegion(1));
    rewriter.setInsertionPointToEnd(first.getRegion(1).emplaceBlock());
    rewriter.create(ops::Yield);
    takePath(op, op.getBody(1));
  } else if (SmallVector<Type> types = widenAll(getTypes(op.getResults()), yields);
             join(yields, types, &op, "after an 'if'")) {
    setTypes(op.getResults(), types);
  }
  checkIfKnown(condition);
}

/// Only this side can run, so it takes the place of the `if`.
void ShapeInference::takePath(Operation &branch, Block &side) {
  rewriter.setInsertionPoint(branch);
  Values results = rewriter.inlineBlock(side);
  if (isJump(side.getTerminator()))
    endOfBlock = &rewriter.insert(&side.getTerminator());
  else
    rewriter.replaceOp(branch, results);
}

void ShapeInference::inferLoop(Operation &op) {
  SmallVector<Type> types = guessCarriedTypes(op);
  bool isFor = op.is(ops::For);
  if (isFor)
    setTypes(op.getBody().getArgument(0), TensorType::get(context, {}));
  for (Region &region : op.getRegions()) {
    setTypes(region.getBlock().getArguments(isFor ? 1 : 0), types);
    infer(region.getBlock());
  }
  joinAroundLoop(op, types);
}

/// The types that the loop starts with, or any wider ones that an earlier attempt has found.
SmallVector<Type> ShapeInference::guessCarriedTypes(Operation &loop) {
  SmallVector<Type> types = widenAll(getTypes(loop.getResults()), getEntry(loop));
  for (auto [type, wider] : llvm::zip(types, self.widenedLoops.lookup(originals.lookup(&loop))))
    type = isKnown(type) ? widen(context, type, wider) : type;
  return types;
}

/// If the body brings back wider types than were guessed, the whole function starts again.
void ShapeInference::joinAroundLoop(Operation &loop, SmallVector<Type> types) {
  Block &body = loop.getRegions().back().getBlock();
  guardFinalJump(rewriter, body);
  SmallVector<Path> paths = {getEntry(loop), body.getTerminator().getOpOperands()};
  paths.append(jumps.lookup(&loop));
  jumps.erase(&loop);

  SmallVector<Type> wider = widenAll(types, paths);
  for (auto [type, wide] : llvm::zip(types, wider))
    if (isKnown(type) && type != wide) {
      type = wide;
      self.widenedLoops[originals.at(&loop)] = wider;
      self.isStale = true;
    }
  if (join(paths, types, &loop, "around a loop"))
    setTypes(loop.getResults(), types);
}

/// A recursive call may have gone by an earlier result, so that one counts too.
void ShapeInference::inferResults() {
  FunctionType type = self.function.getType();
  SmallVector<Type> results =
      widenAll(SmallVector<Type>(self.generic.getType().getResults()), jumps[nullptr]);
  for (auto [result, earlier] : llvm::zip(results, type.getResults()))
    result = widen(context, result, earlier);
  if (join(jumps[nullptr], results, nullptr, "between a function's returns"))
    self.function.setType(type.getInputs(), results);
}

/// Types that are not known yet come from the first path that knows them.
SmallVector<Type> ShapeInference::widenAll(SmallVector<Type> types, ArrayRef<Path> paths) {
  for (Path path : paths)
    for (auto [type, use] : llvm::zip_equal(types, path))
      type = widen(context, type, use.get().getType());
  return types;
}

/// Casts what each path brings to `types`, or reports the first that does not fit. `owner` is the
/// `if` or the loop, if there is one.
bool ShapeInference::join(ArrayRef<Path> paths, ArrayRef<Type> types, Operation *owner,
                          StringRef where) {
  for (auto [i, type] : llvm::enumerate(types)) {
    Value first;
    for (Path path : paths) {
      Value value = path[i].get();
      if (!isKnown(value.getType()) || !isKnown(type))
        continue;
      first = first ? first : value;
      Operation &user = *path[i].getOwner();
      if (!fitsIn(value.getType(), type)) {
        Location loc = isJump(user) ? user.getLoc() : owner->getLoc();
        self.errors.push_back(
            first.getType() == value.getType()
                ? Diagnostic{loc, explainWrongType(value.getType(), type)}
                : explainDisagreement(loc, where, nameJoined(owner, i), first, value));
        return false;
      }
      rewriter.setInsertionPoint(user);
      if (value.getType() != type)
        rewriter.setOperand(path[i], createCast(rewriter, value, type));
    }
  }
  return true;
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
  if (call.getDefinition().inferType)
    return applyTypeRule(call);
  setTypes(call.getResults(), callee.getType().getResults());
}

void ShapeInference::applyTypeRule(Operation &original) {
  Operation &op = prepareRunTimeSizes(original, rewriter);
  if (Type type = TypeQuery(op).inferType())
    setTypes(op.getResult(), type);
  fold(op);
}

void ShapeInference::fold(Operation &op) {
  std::optional<double> value = evaluateStatic(op);
  // Compiled code has a `pow` of its own, and equal inputs should give equal bits.
  if (value && (!op.hasTrait(Inexact) || runtime::isWhole(*value) ||
                specializer.decidesShape(originals.at(&op)->getResult())))
    return replaceByConstant(op, *value);
  auto isSettled = [&](Value operand) {
    return unfolded.contains(operand) ||
           (getScalarConstant(operand) && !fromParameters.contains(operand));
  };
  if (op.hasTrait(KeepsStatic) && llvm::all_of(op.getOperands(), isSettled))
    unfolded.insert(op.getResult());
}

/// If a `pow` decides an `if`, all its other uses have to see the same number.
void ShapeInference::foldAfterAll(Value value) {
  if (!unfolded.erase(value))
    return;
  Operation &op = *value.getDefiningOp();
  for (OpOperand &use : op.getOpOperands())
    foldAfterAll(use.get());
  if (std::optional<double> number = evaluateStatic(op))
    replaceByConstant(op, *number);
}

void ShapeInference::replaceByConstant(Operation &op, double value) {
  rewriter.setInsertionPoint(op);
  Value constant = createScalar(rewriter, value);
  if (llvm::any_of(op.getOperands(op.is(ops::Dim) ? ReductionOp::Axis : 0),
                   [&](Value operand) { return fromParameters.contains(operand); }))
    fromParameters.insert(constant);
  rewriter.replaceOp(op, constant);
}

/// The `f64` in a stated shape says nothing: `var a<2> = x;` keeps the element type of `x`.
void ShapeInference::setTypes(ArrayRef<Value> values, ArrayRef<Type> types) {
  for (auto [value, type] : llvm::zip_equal(values, types)) {
    if (!isKnown(type) || value.getType() == type)
      continue;
    auto stated = value.getType().dyn_cast<TensorType>();
    if (stated
            ? stated.isRanked() && stated.getShape() != type.cast<TensorType>().getShape()
            : getContents(value.getType()).hasAnyShape && !value.getType().isCompatibleWith(type))
      fail(explainWrongType(type, value.getType()));
    rewriter.setType(value, type);
  }
}

} // namespace

void inferShapes(Specialization &specialization, Specializer &specializer) {
  ShapeInference(specialization, specializer).run();
}

} // namespace toy
