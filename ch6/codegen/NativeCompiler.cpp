// Translates, optimises and generates code, one LLVM module at a time.
#include "ch6/codegen/NativeCompiler.h"

#include "ch2/ir/CallGraph.h"
#include "ch6/codegen/HotFunctions.h"
#include "ch6/codegen/Translator.h"

#include "llvm/IR/Verifier.h"

namespace toy {

struct NativeCompiler::Unit {
  llvm::LLVMContext context;
  llvm::Module module{"toy", context};
};

const TranslationRules &getHostTranslationRules() {
  static const TranslationRules Rules = [] {
    TranslationRules rules;
    addArithmeticTranslations(rules);
    addMemoryTranslations(rules);
    addControlTranslations(rules);
    return rules;
  }();
  return Rules;
}

NativeCompiler::NativeCompiler(PhaseTimes &times, bool optimizes)
    : times(times), optimizes(optimizes), backend(Backend::createForHost()) {}

NativeCompiler::~NativeCompiler() = default;

void NativeCompiler::translate(Unit &unit, Module &module, function_ref<bool(Function)> isIncluded,
                               Sites &sites) {
  backend.configure(unit.module);
  Translator translator(unit.module, getHostTranslationRules(), sites);
  CallGraph graph(module);
  auto isLocal = [&](Operation *call) { return isIncluded(call->getParentFunction()); };
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration() || !isIncluded(function))
      continue;
    llvm::Function *defined = translator.define(function);
    if (function.isPrivate() && llvm::all_of(graph.getCallsTo(function), isLocal))
      defined->setLinkage(llvm::Function::InternalLinkage);
  }
  assert(!llvm::verifyModule(unit.module, &llvm::errs()) && "the translation is not valid LLVM IR");
}

void NativeCompiler::translateAll(Unit &unit, Module &module) {
  Sites sites;
  times.measure("translate",
                [&] { translate(unit, module, [](Function) { return true; }, sites); });
  if (optimizes)
    times.measure("llvm-optimize", [&] { backend.optimize(unit.module); });
}

void NativeCompiler::printLLVM(Module &module, raw_ostream &os) {
  Unit unit;
  translateAll(unit, module);
  unit.module.print(os, nullptr);
}

void NativeCompiler::printAssembly(Module &module, raw_ostream &os) {
  Unit unit;
  translateAll(unit, module);
  os << times.measure("llvm-codegen", [&] {
    return backend.emit(unit.module, Backend::Output::Assembly, optimizes);
  });
}

NativeCompiler::Program NativeCompiler::compile(Module &module) {
  DenseSet<Function> hot = optimizes ? findHotFunctions(module) : DenseSet<Function>();
  Program program;
  for (bool isHot : {true, false}) {
    Unit unit;
    unit.context.setDiscardValueNames(true);
    auto isIncluded = [&](Function function) { return hot.contains(function) == isHot; };
    times.measure("translate", [&] { translate(unit, module, isIncluded, program.sites); });
    if (unit.module.empty())
      continue;
    if (isHot)
      times.measure("llvm-optimize", [&] { backend.optimize(unit.module); });
    program.objects.push_back(times.measure(
        "llvm-codegen", [&] { return backend.emit(unit.module, Backend::Output::Object, isHot); }));
  }
  return program;
}

} // namespace toy
