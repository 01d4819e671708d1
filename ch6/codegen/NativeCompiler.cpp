// Translates, optimises and generates code, one LLVM module at a time.
#include "ch6/codegen/NativeCompiler.h"

#include "ch2/ir/CallGraph.h"
#include "ch6/codegen/DebugInfo.h"
#include "ch6/codegen/EntryPoint.h"
#include "ch6/codegen/HotFunctions.h"
#include "ch6/codegen/InterruptChecks.h"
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
    addInterruptTranslation(rules);
    return rules;
  }();
  return Rules;
}

NativeCompiler::NativeCompiler(const SourceManager &sources, PhaseTimes &times, Options options)
    : sources(sources), times(times), options(options), backend(Backend::createForHost()) {}

NativeCompiler::~NativeCompiler() = default;

void NativeCompiler::translate(Unit &unit, Module &module, function_ref<bool(Function)> isIncluded,
                               Sites &sites) {
  backend.configure(unit.module);
  Translator translator(unit.module, getHostTranslationRules(), sites);
  std::optional<DebugInfo> debugInfo;
  if (options.hasDebugInfo)
    translator.debugInfo = &debugInfo.emplace(unit.module, sources);
  CallGraph graph(module);
  auto isLocal = [&](Operation *call) { return isIncluded(call->getParentFunction()); };
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration() || !isIncluded(function))
      continue;
    llvm::Function *defined = translator.define(function);
    if (function.isPrivate() && llvm::all_of(graph.getCallsTo(function), isLocal))
      defined->setLinkage(llvm::Function::InternalLinkage);
  }
  if (debugInfo)
    debugInfo->finish();
  assert(!llvm::verifyModule(unit.module, &llvm::errs()) && "the translation is not valid LLVM IR");
}

void NativeCompiler::translateAll(Unit &unit, Module &module) {
  Sites sites;
  times.measure("translate",
                [&] { translate(unit, module, [](Function) { return true; }, sites); });
  if (options.optimizes)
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
    return backend.emit(unit.module, Backend::Output::Assembly, options.optimizes);
  });
}

NativeCompiler::Program NativeCompiler::compile(Module &module, Function entry) {
  DenseSet<Function> hot = options.optimizes ? findHotFunctions(module) : DenseSet<Function>();
  Program program;
  for (bool isHot : {true, false}) {
    Unit unit;
    unit.context.setDiscardValueNames(true);
    auto isIncluded = [&](Function function) { return hot.contains(function) == isHot; };
    times.measure("translate", [&] { translate(unit, module, isIncluded, program.sites); });
    if (unit.module.empty())
      continue;
    if (isIncluded(entry))
      defineEntryPoint(*unit.module.getFunction(getSymbolName(entry)));
    // An executable has a `main` of its own.
    if (llvm::Function *main = unit.module.getFunction("main"))
      main->setName("toy.main");
    if (isHot)
      times.measure("llvm-optimize", [&] { backend.optimize(unit.module); });
    program.objects.push_back(times.measure(
        "llvm-codegen", [&] { return backend.emit(unit.module, Backend::Output::Object, isHot); }));
  }
  return program;
}

void NativeCompiler::makeStandalone(Program &program, int64_t threadCount) {
  Unit unit;
  backend.configure(unit.module);
  defineStartupData(unit.module, program.sites, sources, threadCount);
  program.objects.push_back(backend.emit(unit.module, Backend::Output::Object, false));
}

} // namespace toy
