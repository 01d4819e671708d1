// Splits a program into LLVM modules, and translates, optimises and generates code for each.
#include "ch6/codegen/NativeCompiler.h"

#include "ch2/ir/CallGraph.h"
#include "ch5/passes/Passes.h"
#include "ch6/codegen/DebugInfo.h"
#include "ch6/codegen/Translator.h"
#include "common/runtime/Limits.h"

#include "llvm/IR/Verifier.h"

#include <future>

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

void NativeCompiler::translate(Unit &unit, Module &module, function_ref<bool(Function)> isIncluded,
                               Sites &sites, Function entry) {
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
  if (entry && isIncluded(entry))
    translator.defineEntryPoint(entry);
  if (debugInfo)
    debugInfo->finish();
  assert(!llvm::verifyModule(unit.module, &llvm::errs()) && "the translation is not valid LLVM IR");
}

void NativeCompiler::inspectLLVM(Module &module, function_ref<void(llvm::Module &)> inspect) {
  Unit unit;
  Sites sites;
  times.measure("translate",
                [&] { translate(unit, module, [](Function) { return true; }, sites); });
  if (options.optimizes)
    times.measure("llvm-optimize", [&] { backend.optimize(unit.module); });
  inspect(unit.module);
}

void NativeCompiler::printLLVM(Module &module, raw_ostream &os) {
  inspectLLVM(module, [&](llvm::Module &code) { code.print(os, nullptr); });
}

void NativeCompiler::printAssembly(Module &module, raw_ostream &os) {
  inspectLLVM(module, [&](llvm::Module &code) {
    os << times.measure("llvm-codegen", [&] {
      return backend.emit(code, Backend::Output::Assembly, options.optimizes);
    });
  });
}

constexpr size_t ColdUnit = 0;
constexpr size_t FirstHotUnit = 1;

/// The cold functions make one unit, and the hot ones another, where they can inline each other.
/// Nests are never inlined, so they go to whichever hot unit has least, one for each core.
static DenseMap<Function, size_t> assignUnits(Module &module, const DenseSet<Function> &hot) {
  std::vector<std::pair<size_t, Function>> bySize;
  size_t coldSize = 0;
  for (Function function : module.getFunctions()) {
    if (hot.contains(function))
      bySize.emplace_back(countOperations(function.getBody()), function);
    else if (!function.isDeclaration())
      coldSize += countOperations(function.getBody());
  }
  llvm::stable_sort(bySize, [](const auto &a, const auto &b) { return a.first > b.first; });

  constexpr unsigned MaxHotUnits = 8;
  std::vector<size_t> loads(std::min(runtime::countAvailableCores(), MaxHotUnits));
  loads[0] = coldSize / 4; // Its thread has the cold unit too, which goes about four times as fast.
  DenseMap<Function, size_t> units;
  for (auto [size, function] : bySize) {
    size_t unit = function.getAttrs().get(NestAttr) ? llvm::min_element(loads) - loads.begin() : 0;
    loads[unit] += size;
    units[function] = FirstHotUnit + unit;
  }
  return units;
}

/// Objects that name the same personality function share one pointer to it, which has to lie within
/// 2 GB of them all. The JIT may map them further apart, so each gets a name of its own.
static void renamePersonality(llvm::Module &module, size_t unit) {
  llvm::Function *shared = module.getFunction("__gxx_personality_v0");
  if (!shared)
    return;
  auto *own = llvm::Function::Create(shared->getFunctionType(), llvm::Function::InternalLinkage,
                                     "toy_personality_" + Twine(unit), module);
  shared->replaceAllUsesWith(own);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "entry", own));
  llvm::CallInst *call = builder.CreateCall(shared);
  call->setTailCallKind(llvm::CallInst::TCK_MustTail); // That hands on all the arguments.
  builder.CreateRet(call);
}

NativeCompiler::Program NativeCompiler::compile(Module &module, Function entry) {
  DenseMap<Function, size_t> units =
      assignUnits(module, options.optimizes ? findHotFunctions(module, options.expectedCalls)
                                            : DenseSet<Function>());
  size_t lastUnit = units.empty() ? ColdUnit : *llvm::max_element(units.values());
  Program program;
  std::vector<std::future<std::string>> objects;
  for (size_t number = ColdUnit; number <= lastUnit; ++number) {
    auto unit = std::make_shared<Unit>();
    unit->context.setDiscardValueNames(true);
    auto isIncluded = [&](Function function) {
      return units.lookup_or(function, ColdUnit) == number;
    };
    times.measure("translate", [&] { translate(*unit, module, isIncluded, program.sites, entry); });
    if (unit->module.empty())
      continue;
    // An executable has a `main` of its own.
    if (llvm::Function *main = unit->module.getFunction("main"))
      main->setName("toy.main");
    if (number != ColdUnit)
      renamePersonality(unit->module, number);

    // Only nests go to other threads: any other function may need this thread's large stack.
    auto policy =
        number > FirstHotUnit ? std::launch::async | std::launch::deferred : std::launch::deferred;
    objects.push_back(
        std::async(policy, [unit, own = Backend::createForHost(), isHot = number != ColdUnit] {
          if (isHot)
            own.optimize(unit->module);
          return own.emit(unit->module, Backend::Output::Object, isHot);
        }));
  }
  for (std::future<std::string> &object : objects)
    program.objects.push_back(times.measure("llvm", [&] { return object.get(); }));
  return program;
}

void NativeCompiler::makeStandalone(Program &program, int64_t threadCount) {
  Unit unit;
  backend.configure(unit.module);
  defineStartupData(unit.module, program.sites, sources, threadCount);
  program.objects.push_back(backend.emit(unit.module, Backend::Output::Object, false));
}

} // namespace toy
