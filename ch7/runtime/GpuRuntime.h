// The host's side of running on a GPU, real or simulated.
//
// Compiled code knows a buffer only by its host address. This keeps a twin of it on the device,
// and which of the two is valid. Data moves only when the other side needs it, so a loop of
// kernels copies nothing.
#pragma once

#include "ch6/Jit.h"
#include "ch7/runtime/Device.h"

namespace toy {

struct GpuStatistics {
  int64_t launches = 0;
  int64_t allocations = 0;
  int64_t bytesToDevice = 0;
  int64_t bytesToHost = 0;
};

class GpuRuntime {
public:
  using Buffer = llvm::MutableArrayRef<char>;

  explicit GpuRuntime(std::unique_ptr<Device> device) : device(std::move(device)) {}
  ~GpuRuntime();

  Device &getDevice() { return *device; }

  /// Readies the device for one call of a program, and forgets what an earlier one left behind.
  void begin(std::shared_ptr<const LoadedKernels> loaded);

  void noteAllocated(Buffer buffer);
  void noteFreeing(Buffer buffer);
  void prepareForHost(Buffer buffer, bool isWritten);
  /// 1 if only the device has a valid copy, and else 0.
  int64_t isAhead(Buffer buffer) const { return twins.lookup(getKey(buffer)).isHostValid ? 0 : 1; }

  void passBuffer(Buffer buffer, bool isWritten);
  void passWord(uint64_t word) { arguments.push_back(word); }
  /// With the arguments passed since the last launch.
  void launch(StringRef name);

  /// Waits for the device, and brings home whatever is still live.
  void finish();

  /// The buffers that were allocated, and not yet freed.
  size_t countLiveTwins() const;

  GpuStatistics statistics;

private:
  struct Twin {
    DevicePointer memory = 0; // None until a kernel needs it.
    bool isHostValid = true;
    bool isDeviceValid = false;
    bool wasAllocated = false; // Unlike a literal, it is to be freed.
  };

  /// The address alone would not do: a matrix and its first row, both from Python, share one.
  using Key = std::pair<char *, size_t>;
  static Key getKey(Buffer buffer) { return {buffer.data(), buffer.size()}; }

  void launchWithRecords(const KernelInfo &kernel);
  void forgetTwins();
  void freeSpares();
  DevicePointer allocate(size_t bytes);
  void release(DevicePointer memory, size_t bytes);
  void copyToDevice(DevicePointer to, const void *from, size_t bytes);
  void copyToHost(void *to, DevicePointer from, size_t bytes);

  std::unique_ptr<Device> device;
  std::shared_ptr<const LoadedKernels> kernels;
  DenseMap<Key, Twin> twins;
  DenseMap<size_t, std::vector<DevicePointer>> spares; // By size: the driver's allocator is slow.
  SmallVector<uint64_t> arguments;
};

/// The functions that ch7/offload/GpuOps.h names.
std::vector<Export> getGpuExports();
/// Runs compiled code, for which those functions act on `runtime`. Calls from several threads take
/// turns.
void runOnGpu(GpuRuntime &runtime, std::shared_ptr<const LoadedKernels> kernels,
              function_ref<void()> run);

/// Makes the calls that a launch's threads recorded: their prints, thread by thread, and then any
/// failure, which is thrown as a Diagnostic.
void replayRecords(ArrayRef<uint64_t> words, ArrayRef<DeviceCall> calls);

} // namespace toy
