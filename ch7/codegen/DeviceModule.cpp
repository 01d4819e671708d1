// Translates kernels with chapter 6's translator, and a few rows changed in its table.
#include "ch7/codegen/DeviceModule.h"

#include "ch5/dialect/LoopOps.h"
#include "ch6/codegen/DebugInfo.h"
#include "ch7/codegen/ThreadHeap.h"
#include "ch7/offload/GpuOps.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

namespace toy {

DeviceModule::DeviceModule()
    : context(std::make_unique<llvm::LLVMContext>()),
      code(std::make_unique<llvm::Module>("kernels", *context)) {
  code->setTargetTriple(llvm::Triple(DeviceTriple));
  code->setDataLayout(code->getTargetTriple().computeDataLayout());
}

DeviceModule::DeviceModule(DeviceModule &&) noexcept = default;
DeviceModule::~DeviceModule() = default;

static TranslationRule readRegister(llvm::Intrinsic::ID id) {
  return [id](Translator &t, Operation &) {
    return t.builder.CreateZExt(t.builder.CreateIntrinsic(id, {}), t.builder.getInt64Ty());
  };
}

/// One array of no stated size, which each launch says the size of.
static llvm::Value *translateSharedMemory(Translator &t, Operation &op) {
  constexpr unsigned SharedAddressSpace = 3;
  llvm::GlobalVariable *array = t.module.getGlobalVariable(SharedMemoryName);
  if (!array) {
    array = new llvm::GlobalVariable(t.module, llvm::ArrayType::get(t.builder.getDoubleTy(), 0),
                                     /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
                                     nullptr, SharedMemoryName, nullptr,
                                     llvm::GlobalValue::NotThreadLocal, SharedAddressSpace);
    array->setAlignment(llvm::Align(2 * sizeof(double))); // One instruction can load a pair.
  }
  return t.builder.CreateConstGEP1_64(t.builder.getDoubleTy(),
                                      t.builder.CreateAddrSpaceCast(array, t.builder.getPtrTy()),
                                      op.get(attr::Offset));
}

static TranslationRules getDeviceRules(ThreadHeap &heap, std::vector<DeviceCall> &calls) {
  TranslationRules rules = getHostTranslationRules();
  rules[&gpu::ThreadId] = readRegister(llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x);
  rules[&gpu::BlockId] = readRegister(llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x);
  rules[&gpu::Barrier] = [](Translator &t, Operation &) {
    return t.builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                                     {t.builder.getInt32(0)});
  };
  rules[&gpu::SharedMemory] = translateSharedMemory;

  rules[&scf::ExecuteRegion] = [](Translator &t, Operation &op) {
    t.bind(op.getResults(), t.translateBlock(op.getBody(), {}));
    return nullptr;
  };
  rules[&memref::Alloc] = [&heap](Translator &t, Operation &op) {
    return heap.allocate(t, op.getResult());
  };
  rules[&memref::Dealloc] = [&heap](Translator &t, Operation &op) {
    return heap.free(t, op.getOperand());
  };
  rules[&func::Call] = [&calls](Translator &t, Operation &op) {
    translateToRecord(t, op, calls);
    return nullptr;
  };
  return rules;
}

static bool addRecordBufferIfNeeded(Function kernel) {
  bool hasCalls = false;
  kernel.walk([&](Operation &op) { hasCalls |= op.is(func::Call); });
  if (hasCalls) {
    Context &context = kernel.getContext();
    kernel.getBody().addArgument(MemRefType::get(context, TensorType::getUnranked(context)));
    kernel.setType(getTypes(kernel.getBody().getArguments()), {});
  }
  return hasCalls;
}

DeviceModule extractKernels(Module &module, const SourceManager *debugSources) {
  DeviceModule device;
  std::optional<DebugInfo> debugInfo;
  if (debugSources)
    debugInfo.emplace(*device.code, *debugSources);
  for (Function kernel : module.getFunctions()) {
    if (!kernel.getAttrs().get(gpu::BlocksAttr))
      continue;
    auto getInteger = [&](StringRef name) {
      return kernel.getAttrs().get(name).cast<IntegerAttr>().getValue();
    };
    device.program.kernels[kernel.getName()] = {getInteger(gpu::BlocksAttr),
                                                getInteger(gpu::SharedBytesAttr),
                                                addRecordBufferIfNeeded(kernel)};

    ThreadHeap heap(kernel);
    Sites unused;
    TranslationRules rules = getDeviceRules(heap, device.program.calls);
    Translator translator(*device.code, rules, unused);
    translator.debugInfo = debugInfo ? &*debugInfo : nullptr;
    llvm::Function *function = translator.define(kernel);
    function->setName(kernel.getName()); // ptxas takes no dot in a name.
    function->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function->addFnAttr("nvvm.maxntid", std::to_string(gpu::BlockSize));
    for (llvm::Argument &argument : function->args())
      if (argument.getType()->isPointerTy())
        argument.addAttr(llvm::Attribute::NoAlias);
    kernel.erase();
  }
  if (debugInfo)
    debugInfo->finish();
  return device;
}

} // namespace toy
