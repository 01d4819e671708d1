// What the run-time library needs of a GPU. The real one and the simulator differ only below this.
#pragma once

#include "ch7/codegen/Ptx.h"
#include "ch7/offload/Offload.h"

namespace toy {

using DevicePointer = uint64_t;

/// One program's kernels, which stay on the device for as long as this lives.
struct LoadedKernels {
  DeviceProgram program;
  std::shared_ptr<void> code;
};

/// Every method throws a ProgramError that names the cause and, if there is one, the cure.
class Device {
public:
  virtual ~Device() = default;

  /// How many bytes one thread can have to itself.
  virtual size_t getThreadMemory() const { return MaxThreadMemory; }

  /// Lets this thread of the host use the methods below.
  virtual void makeCurrent() {}

  virtual LoadedKernels load(DeviceModule &module) = 0;

  /// Gives 0 if there is no room.
  virtual DevicePointer allocate(size_t bytes) = 0;
  virtual void free(DevicePointer memory) = 0;
  virtual void copyToDevice(DevicePointer to, const void *from, size_t bytes) = 0;
  virtual void copyToHost(void *to, DevicePointer from, size_t bytes) = 0;

  /// Each argument is one 64-bit word. Launches and copies take effect in order, but a launch may
  /// return before its kernel has run.
  virtual void launch(const KernelInfo &kernel, llvm::MutableArrayRef<uint64_t> arguments) = 0;
  virtual void synchronize() = 0;
};

std::unique_ptr<Device> openCudaDevice(PtxOptions options);
std::unique_ptr<Device> createSimulator();

} // namespace toy
