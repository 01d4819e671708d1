// Bug hunt: this translation of scf.for saves a branch on each turn, and breaks some programs.
//
// Chapter 6 tests a loop's variable at the top, and jumps back from the bottom. The rule here tests
// it at the bottom, so that one branch does both. Find the loops that it gets wrong, and mend it,
// keeping the test at the bottom. --show-llvm prints what your rule has built.
#include "ch6/Chapter6.h"
#include "ch6/codegen/Translator.h"
#include "ch6/tools/Tools6.h"

#include "llvm/IR/Verifier.h"

using namespace toy;

/// The operands are (lower, upper, step, initial...), and the block takes (variable, carried...).
static llvm::Value *translateFor(Translator &t, Operation &op) {
  llvm::IRBuilder<> &builder = t.builder;
  llvm::Value *upper = t.getOperand(op, 1);
  LLVMValues first = t.get(concatenate(op.getOperand(0), op.getOperands(3)));
  llvm::BasicBlock *before = builder.GetInsertBlock();
  llvm::BasicBlock *exit = t.createBlock("endloop");
  llvm::BasicBlock *body = t.createBlock("body");
  builder.CreateBr(body);

  builder.SetInsertPoint(body);
  LLVMValues arguments;
  for (llvm::Value *value : first)
    arguments.push_back(builder.CreatePHI(value->getType(), 2));
  LLVMValues next = t.translateBlock(op.getBody(), arguments);
  next.insert(next.begin(), builder.CreateAdd(arguments.front(), t.getOperand(op, 2)));
  llvm::BasicBlock *bottom = builder.GetInsertBlock();
  builder.CreateCondBr(builder.CreateICmpSLT(next.front(), upper), body, exit);
  for (auto [argument, initial, later] : llvm::zip_equal(arguments, first, next)) {
    cast<llvm::PHINode>(argument)->addIncoming(initial, before);
    cast<llvm::PHINode>(argument)->addIncoming(later, bottom);
  }

  builder.SetInsertPoint(exit);
  t.bind(op.getResults(), ArrayRef(next).drop_front());
  return nullptr;
}

namespace {

/// There is no bug below. It is the whole of a JIT, with one row of the table changed.
class Exercise : public Chapter6 {
public:
  Exercise() {
    rules[&scf::For] = translateFor;
    commandLine.addFlag("--show-llvm", showsLLVM, "Print the LLVM IR, and then run it");
    addModuleAction("own-jit", "Run with the rule above", std::bind_front(&Exercise::runOwn, this));
    defaultAction = "own-jit";
  }

private:
  LogicalResult runOwn(Module &module, raw_ostream &) {
    if (failed(runPasses(module)))
      return failure();
    Backend backend = Backend::createForHost();
    llvm::LLVMContext context;
    llvm::Module code("toy", context);
    backend.configure(code);

    NativeCompiler::Program program;
    Translator translator(code, rules, program.sites);
    for (Function function : module.getFunctions())
      if (!function.isDeclaration())
        translator.define(function);
    translator.defineEntryPoint(getMain(module));
    if (showsLLVM)
      code.print(llvm::errs(), nullptr);
    if (llvm::verifyModule(code, &llvm::errs()))
      return diagnostics.error({}, "the translation is not valid LLVM IR");

    program.objects.push_back(backend.emit(code, Backend::Output::Object, /*optimizes=*/false));
    Jit linker(exports);
    return success(Entry(getMain(module), program, linker).call({}, diagnostics).has_value());
  }

  TranslationRules rules = getHostTranslationRules();
  bool showsLLVM = false;
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools6>(argc, argv); }
