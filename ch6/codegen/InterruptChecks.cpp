// A whole feature in small: one operation, the pass that places it, and its translation.
#include "ch2/ir/Builder.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/LoopTypes.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"
#include "ch5/recipes/Recipe.h"
#include "ch6/codegen/NativeCompiler.h"
#include "ch6/codegen/Translator.h"

#include <cmath>

namespace toy {

constexpr OpDefinition CheckInterrupt{"repl.check_interrupt", 0, 0};

/// About how many instructions run for `op`, or infinity if there is no telling.
static double countSteps(Operation &op) {
  if (op.is(func::Call) && !calls::isFailure(op))
    return INFINITY;
  if (op.is(memref::Copy))
    return double(countElements(getShapeOf(op.getOperand().getType())));
  auto steps = double(getCost(op));
  for (Region &region : op.getRegions())
    for (Operation &inner : region.getBlock())
      steps += countSteps(inner);
  std::optional<int64_t> turns = op.is(scf::For) ? getTripCount(op) : std::nullopt;
  return isSerialLoop(op) && !turns ? INFINITY
                                    : steps * double(std::max<int64_t>(turns.value_or(1), 1));
}

constexpr double FewSteps = 500;

/// Whether `block` is sure to touch an element that moves with the variable of `loop`.
static bool touchesNewElement(Block &block, Operation &loop) {
  auto moves = [&](const LinearIndex &index) {
    return index.isKnown && index.getFactor(loop.getBody().getArgument(0)) != 0;
  };
  return llvm::any_of(block, [&](Operation &op) {
    if (op.is(scf::If))
      return touchesNewElement(op.getBody(0), loop) && touchesNewElement(op.getBody(1), loop);
    if (op.is(scf::For))
      return getTripCount(op) > 0 && touchesNewElement(op.getBody(), loop);
    return (op.is(memref::Load) || op.is(memref::Store)) &&
           llvm::any_of(getAccess(op, loop).indices, moves);
  });
}

/// A loop whose short turns each touch another element ends when its buffer does, as a nest would.
static bool walksBuffer(Operation &loop) {
  double steps = 0;
  for (Operation &op : loop.getBody())
    steps += countSteps(op);
  return steps <= FewSteps && touchesNewElement(loop.getBody(), loop);
}

static bool needsCheck(Operation &op, bool isInNest) {
  if (op.is(scf::For) && walksBuffer(op))
    return false;
  if (isSerialLoop(op))
    return (!isInNest || op.getAttrs().get(SourceLoopAttr)) && countSteps(op) > FewSteps;
  // The body of a parallel loop has to stay one call.
  bool isTask = op.getParentOp() && op.getParentOp()->is(scf::Parallel);
  return op.is(scf::Parallel) || (op.is(func::Call) && !isTask && !getCallee(op).isDeclaration());
}

void insertInterruptChecks(Module &module) {
  Builder builder(module.getContext());
  for (Function function : module.getFunctions()) {
    bool isNest = bool(function.getAttrs().get(NestAttr));
    function.walk([&](Operation &op) {
      if (!needsCheck(op, isNest))
        return;
      builder.setInsertionPoint(op);
      if (isSerialLoop(op))
        builder.setInsertionPointToStart(op.getBody());
      builder.create(CheckInterrupt);
      // Now it can fail, which a nest may not.
      llvm::erase_if(function.getAttrs(), [](const auto &entry) { return entry.name == NestAttr; });
    });
  }
}

static llvm::Value *translateCheck(Translator &t, Operation &op) {
  llvm::IRBuilder<> &builder = t.builder;
  llvm::Value *flag = t.module.getOrInsertGlobal("toy_is_interrupted", builder.getInt8Ty());
  llvm::Value *isSet = builder.CreateLoad(builder.getInt8Ty(), flag, /*isVolatile=*/true);
  llvm::BasicBlock *onward = t.createBlock("onward");
  llvm::BasicBlock *ask = t.createBlock("interrupted");
  builder.CreateCondBr(builder.CreateIsNotNull(isSet), ask, onward);
  builder.SetInsertPoint(ask);
  llvm::CallInst *call =
      t.callRuntime("toy_check_interrupt", builder.getVoidTy(), t.createSite(op));
  call->addFnAttr(llvm::Attribute::Cold);
  call->setOnlyAccessesInaccessibleMemory(); // No tensor has to be read again after it.
  builder.CreateBr(onward);
  builder.SetInsertPoint(onward);
  return nullptr;
}

void addInterruptTranslation(TranslationRules &rules) { rules[&CheckInterrupt] = translateCheck; }

} // namespace toy
