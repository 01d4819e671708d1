// Creates the host's target machine, and runs LLVM's pipelines.
#include "ch6/codegen/Backend.h"

#include "ch5/schedule/Schedule.h"
#include "ch6/math/VectorMath.h"
#include "common/runtime/Error.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>
#include <unistd.h>

namespace toy {

static const llvm::StringMap<bool> &getHostFeatures() {
  static const llvm::StringMap<bool> Features = llvm::sys::getHostCPUFeatures();
  return Features;
}

Machine describeHost() {
  const llvm::StringMap<bool> &features = getHostFeatures();
  Machine machine;
  machine.vectorBytes = features.lookup("avx") ? 32 : 16;
  machine.vectorRegisters = features.lookup("neon") ? 32 : 16;
  if (features.lookup("avx512f"))
    std::tie(machine.vectorBytes, machine.vectorRegisters) = std::pair(64, 32);
  // A task keeps half of this on its stack, so there has to be a limit.
  if (int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    machine.level2CacheBytes = std::min(bytes, int64_t(2) << 20);
  return machine;
}

/// LLVM has no switches for these but those of its own command line.
static void configureVectorizer() {
  auto set = [](StringRef option, StringRef value) {
    llvm::cl::getRegisteredOptions().at(option)->addOccurrence(0, "", value);
  };
  // A loop that adds up what it computes can still compute on vectors, if it adds the lanes in
  // order.
  set("force-ordered-reductions", "true");
  // Two rows of one matrix are apart, but not if the test covers all turns of the outer loop.
  set("hoist-runtime-checks", "false");
}

Backend Backend::createForHost() {
  static std::once_flag once;
  std::call_once(once, configureVectorizer);
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target)
    fail(error);

  llvm::SubtargetFeatures features;
  for (const auto &feature : getHostFeatures())
    features.AddFeature(feature.first(), feature.second);
  // Some processors are tuned to leave their widest vectors unused, which suits mixed code only.
  // And on many, a gather or a scatter is slower than one load or store for each lane.
  if (triple.isX86()) {
    features.AddFeature("prefer-256-bit", false);
    features.AddFeature("prefer-no-gather");
    features.AddFeature("prefer-no-scatter");
  }
  // A short loop that lies across two cache lines takes two fetches for each turn.
  llvm::TargetOptions options;
  options.LoopAlignment = CacheLineBytes;
  return Backend(std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, llvm::sys::getHostCPUName(), features.getString(), options, llvm::Reloc::PIC_)));
}

Backend::Backend(std::unique_ptr<llvm::TargetMachine> target) : target(std::move(target)) {}
Backend::Backend(Backend &&) noexcept = default;
Backend::~Backend() = default;

void Backend::configure(llvm::Module &module) const {
  module.setTargetTriple(target->getTargetTriple());
  module.setDataLayout(target->createDataLayout());
}

/// LLVM's -O2 spends most of its time on things that chapter 5 has done or ruled out. This is the
/// part of it that our loops need, in the syntax of `opt -passes=`.
constexpr const char *UntilVectorized =
    // Tidy up, and inline what is small.
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>),cgscc(inline),function("
    "sroa,early-cse<memssa>,correlated-propagation,simplifycfg,instcombine<no-verify-fixpoint>,"
    // Hoist out of loops and unroll the tiny ones, after which small tensors fit in registers.
    "loop-mssa(loop-rotate,licm),loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "sroa,gvn,simplifycfg,instcombine<no-verify-fixpoint>,"
    // A loop that still goes one turn at a time need not load what its last turn stored.
    "loop-vectorize,loop-load-elim)";

constexpr const char *AfterVectorizing =
    // The math functions have bodies by now, so they can be inlined, and share their common steps.
    "cgscc(inline),function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm)),globaldce";

static void runPipeline(StringRef pipeline, llvm::Module &module, llvm::TargetMachine &target) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipsOptNone(/*DebugLogging=*/false);
  skipsOptNone.registerCallbacks(callbacks);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  target.setOptLevel(llvm::CodeGenOptLevel::Default);
  llvm::PassBuilder builder(&target, {}, {}, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

/// A function that is on vectors already would only cost time, so it sits this part out.
static void vectorize(llvm::Module &module, llvm::TargetMachine &target) {
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(OnVectorsAttr))
      function.addFnAttr(llvm::Attribute::OptimizeNone);
  runPipeline(UntilVectorized, module, target);
  for (llvm::Function &function : module)
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
}

static bool hasFusedMultiplyAdd(const llvm::TargetMachine &target) {
  return !target.getTargetTriple().isX86() || getHostFeatures().lookup("fma");
}

void Backend::optimize(llvm::Module &module) const {
  bool isGpu = target->getTargetTriple().isGPU();
  if (!isGpu) {
    declareVectorMath(module);
    vectorize(module, *target);
  }
  defineMathFunctions(module, hasFusedMultiplyAdd(*target));
  runPipeline(isGpu ? "default<O2>" : AfterVectorizing, module, *target);
}

std::string Backend::emit(llvm::Module &module, Output output, bool optimizes) const {
  return emit(module, output, optimizes, std::make_unique<llvm::legacy::PassManager>());
}

std::string Backend::emit(llvm::Module &module, Output output, bool optimizes,
                          std::unique_ptr<llvm::legacy::PassManager> manager) const {
  defineMathFunctions(module, hasFusedMultiplyAdd(*target));
  if (target->getTargetTriple().isX86())
    llvm::for_each(module, expandExtrema);
  target->setOptLevel(optimizes ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None);
  target->setFastISel(!optimizes);
  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream os(bytes);
  auto passes = std::move(manager); // They have to be destroyed before their stream is.
  if (target->addPassesToEmitFile(*passes, os, nullptr,
                                  output == Output::Object ? llvm::CodeGenFileType::ObjectFile
                                                           : llvm::CodeGenFileType::AssemblyFile))
    fail("LLVM cannot write this kind of file for " + target->getTargetTriple().str());
  passes->run(module);
  return {bytes.begin(), bytes.end()};
}

} // namespace toy
