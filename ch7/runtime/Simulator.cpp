// A stand-in for a GPU: the same device module, compiled for the CPU, with memory of its own so
// that a missing copy shows. It checks the kernels' logic and the host's part. It does not check
// NVPTX's instruction selection, libdevice or the driver, and says nothing about speed.
#include "ch6/Jit.h"
#include "ch6/codegen/Backend.h"
#include "ch6/runtime/Exports.h"
#include "ch7/runtime/Device.h"
#include "ch7/runtime/SimulatedBlock.h"
#include "common/runtime/Limits.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace toy {
namespace {

void replaceIntrinsic(llvm::Module &module, llvm::Intrinsic::ID id, StringRef replacement) {
  if (llvm::Function *intrinsic = llvm::Intrinsic::getDeclarationIfExists(&module, id)) {
    intrinsic->replaceAllUsesWith(
        module.getOrInsertFunction(replacement, intrinsic->getFunctionType()).getCallee());
    intrinsic->eraseFromParent();
  }
}

/// Makes a kernel a host function, and adds one of the same name that takes an array of words.
void addEntryPoint(llvm::Function &kernel) {
  std::string name = kernel.getName().str();
  kernel.setName(name + ".thread");
  kernel.setCallingConv(llvm::CallingConv::C);
  kernel.setLinkage(llvm::Function::InternalLinkage);
  // On a GPU a barrier is known to touch memory. Here it is a call, which `noalias` would see past.
  for (llvm::Argument &argument : kernel.args())
    argument.removeAttr(llvm::Attribute::NoAlias);

  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Function *entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      llvm::Function::ExternalLinkage, name, kernel.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", entry));
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &argument : kernel.args())
    arguments.push_back(builder.CreateLoad(
        argument.getType(),
        builder.CreateConstGEP1_64(builder.getInt64Ty(), entry->getArg(0), argument.getArgNo())));
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
}

class Simulator final : public Device {
public:
  LoadedKernels load(DeviceModule &device) override {
    llvm::Module &module = *device.code;
    replaceIntrinsic(module, llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x, "toy_sim_thread");
    replaceIntrinsic(module, llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x, "toy_sim_block");
    replaceIntrinsic(module, llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, "toy_sim_barrier");
    for (StringRef name : device.program.kernels.keys())
      addEntryPoint(*module.getFunction(name));
    backend.configure(module);
    backend.optimize(module);
    Jit::Library library =
        jit.link(backend.emit(module, Backend::Output::Object, /*optimizes=*/true));
    LoadedKernels loaded{.program = std::move(device.program),
                         .code = std::make_shared<Jit::Library>(library)};
    for (auto &[name, kernel] : loaded.program.kernels)
      kernel.function = library.lookup(name);
    return loaded;
  }

  DevicePointer allocate(size_t bytes) override {
    constexpr uint64_t AllOnes = ~uint64_t(0); // NaN, in any element type.
    try {
      runtime::ElementVector memory(llvm::divideCeil(bytes, sizeof(double)),
                                    std::bit_cast<double>(AllOnes));
      auto address = std::bit_cast<DevicePointer>(memory.data());
      allocations[address] = std::move(memory);
      return address;
    } catch (const std::bad_alloc &) {
      return 0;
    }
  }

  void free(DevicePointer memory) override { allocations.erase(memory); }

  void copyToDevice(DevicePointer to, const void *from, size_t bytes) override {
    std::memcpy(getMemory(to, bytes), from, bytes);
  }

  void copyToHost(void *to, DevicePointer from, size_t bytes) override {
    std::memcpy(to, getMemory(from, bytes), bytes);
  }

  /// A missing barrier may show in only one order of the threads, so the blocks take turns.
  void launch(const KernelInfo &kernel, llvm::MutableArrayRef<uint64_t> arguments) override {
    auto *entry = reinterpret_cast<void (*)(uint64_t *)>(kernel.function);
    for (int32_t block = 0; block < kernel.blocks; ++block) {
      isReversed = !isReversed;
      sim::runBlock(block, kernel.sharedBytes, isReversed, [&] { entry(arguments.data()); });
    }
  }

  void synchronize() override {}

private:
  double *getMemory(DevicePointer memory, size_t bytes) {
    auto found = allocations.find(memory);
    if (found == allocations.end() || found->second.size() * sizeof(double) < bytes)
      fail("internal error: a copy reaches outside the device's memory");
    return found->second.data();
  }

  Backend backend = Backend::createForHost();
  Jit jit{{{"toy_sim_thread", sim::getThreadId},
           {"toy_sim_block", sim::getBlockId},
           {"toy_sim_barrier", sim::waitAtBarrier},
           {SharedMemoryName, sim::getSharedMemory()}}};
  DenseMap<DevicePointer, runtime::ElementVector> allocations;
  bool isReversed = false;
};

} // namespace

std::unique_ptr<Device> createSimulator() { return std::make_unique<Simulator>(); }

} // namespace toy
