// A whole feature in small: one operation, the pass that places it, and its translation.
#include "ch6/codegen/InterruptChecks.h"

#include "ch2/ir/Builder.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"

namespace toy {

constexpr OpDefinition CheckInterrupt{"repl.check_interrupt", 0, 0};

static bool mayRunLong(Operation &op) {
  constexpr int64_t FewTurns = 32;
  if (!op.is(scf::For))
    return op.is(scf::While);
  return getTripCount(op).value_or(FewTurns + 1) > FewTurns ||
         llvm::any_of(op.getBody(), [](Operation &inner) { return inner.is(scf::For); });
}

void insertInterruptChecks(Module &module) {
  Builder builder(module.getContext());
  auto insertCheck = [&](Block &block, Location loc) {
    builder.setInsertionPointToStart(block);
    builder.setLoc(loc);
    builder.create(CheckInterrupt);
  };
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration())
      continue;
    bool isNest = bool(function.getAttrs().get(NestAttr));
    if (function.isPrivate() && !isNest)
      insertCheck(function.getBody(), function.getLoc());
    function.walk([&](Operation &op) {
      if (!mayRunLong(op) || (isNest && !op.getAttrs().get(SourceLoopAttr)))
        return;
      insertCheck(op.getBody(), op.getLoc());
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
  llvm::BasicBlock *stop = t.createBlock("interrupted");
  builder.CreateCondBr(builder.CreateIsNotNull(isSet), stop, onward);
  builder.SetInsertPoint(stop);
  t.callRuntime("toy_fail_interrupt", builder.getVoidTy(), t.createSite(op));
  builder.CreateUnreachable();
  builder.SetInsertPoint(onward);
  return nullptr;
}

void addInterruptTranslation(TranslationRules &rules) { rules[&CheckInterrupt] = translateCheck; }

} // namespace toy
