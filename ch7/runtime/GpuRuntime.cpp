// Tracks where each buffer is valid, pools device memory, and launches kernels.
#include "ch7/runtime/GpuRuntime.h"

namespace toy {

/// Others in this process may go on using the device, so its memory has to be given back.
GpuRuntime::~GpuRuntime() {
  try {
    device->makeCurrent();
    forgetTwins();
    freeSpares();
  } catch (const std::exception &) {
    return; // The device has failed, and that has been reported.
  }
}

void GpuRuntime::begin(std::shared_ptr<const LoadedKernels> loaded) {
  device->makeCurrent();
  forgetTwins();
  arguments.clear();
  kernels = std::move(loaded);
}

void GpuRuntime::forgetTwins() {
  for (const auto &[key, twin] : twins)
    release(twin.memory, key.second);
  twins.clear();
}

/// It holds nothing yet, so neither side is behind the other.
void GpuRuntime::noteAllocated(Buffer buffer) {
  twins[getKey(buffer)] = {.isDeviceValid = true, .wasAllocated = true};
}

void GpuRuntime::noteFreeing(Buffer buffer) {
  release(twins.lookup(getKey(buffer)).memory, buffer.size());
  twins.erase(getKey(buffer));
}

void GpuRuntime::prepareForHost(Buffer buffer, bool isWritten) {
  auto found = twins.find(getKey(buffer));
  if (found == twins.end())
    return;
  Twin &twin = found->second;
  if (!std::exchange(twin.isHostValid, true) && !buffer.empty())
    copyToHost(buffer.data(), twin.memory, buffer.size());
  twin.isDeviceValid &= !isWritten;
}

void GpuRuntime::passBuffer(Buffer buffer, bool isWritten) {
  // A literal was never allocated, and starts out on the host.
  Twin &twin = twins[getKey(buffer)];
  if (!twin.memory && !buffer.empty())
    twin.memory = allocate(buffer.size());
  if (!std::exchange(twin.isDeviceValid, true) && !buffer.empty())
    copyToDevice(twin.memory, buffer.data(), buffer.size());
  twin.isHostValid &= !isWritten;
  passWord(twin.memory);
}

void GpuRuntime::launch(StringRef name) {
  const KernelInfo &kernel = kernels->program.kernels.at(name);
  ++statistics.launches;
  if (kernel.writesRecords)
    launchWithRecords(kernel);
  else
    device->launch(kernel, arguments);
  arguments.clear();
}

/// A launched kernel writes nothing that it reads, so if its records do not fit it can run again.
void GpuRuntime::launchWithRecords(const KernelInfo &kernel) {
  constexpr size_t Word = sizeof(uint64_t);
  for (uint64_t capacity = 1 << 16;;) {
    std::vector<uint64_t> words(HeaderWords);
    words[WordsUsed] = HeaderWords;
    words[Capacity] = capacity;
    DevicePointer records = allocate(capacity * Word);
    copyToDevice(records, words.data(), HeaderWords * Word);
    passWord(records);
    device->launch(kernel, arguments);
    arguments.pop_back();

    copyToHost(words.data(), records, HeaderWords * Word);
    uint64_t used = words[WordsUsed];
    if (used > HeaderWords && used <= capacity) {
      words.resize(used);
      copyToHost(words.data(), records, used * Word);
    }
    release(records, capacity * Word);
    if (used <= capacity)
      return replayRecords(ArrayRef(words).drop_front(HeaderWords), kernels->program.calls);
    capacity = llvm::NextPowerOf2(used);
  }
}

void GpuRuntime::finish() {
  device->synchronize();
  for (auto [elements, bytes] : twins.keys())
    prepareForHost({elements, bytes}, /*isWritten=*/false);
}

size_t GpuRuntime::countLiveTwins() const {
  return llvm::count_if(twins.values(), [](const Twin &twin) { return twin.wasAllocated; });
}

/// There are sixteen sizes between two powers of two. Otherwise a loop whose tensors keep growing
/// would find no spare that fits, and leave one behind in every turn.
static size_t roundUp(size_t bytes) {
  return llvm::alignTo(bytes, std::max<size_t>(llvm::bit_floor(bytes) / 16, 1));
}

DevicePointer GpuRuntime::allocate(size_t bytes) {
  if (std::vector<DevicePointer> &list = spares[roundUp(bytes)]; !list.empty()) {
    DevicePointer memory = list.back();
    list.pop_back();
    return memory;
  }
  ++statistics.allocations;
  if (DevicePointer memory = device->allocate(roundUp(bytes)))
    return memory;
  freeSpares();
  if (DevicePointer memory = device->allocate(roundUp(bytes)))
    return memory;
  fail("out of device memory for a tensor of " + std::to_string(bytes) +
       " bytes; use smaller tensors, stop other programs on the GPU, or use --target=cpu");
}

void GpuRuntime::freeSpares() {
  for (auto &[size, list] : spares)
    for (DevicePointer spare : std::exchange(list, {}))
      device->free(spare);
}

/// Kernels run in order, so the next user cannot overtake one that still needs this memory.
void GpuRuntime::release(DevicePointer memory, size_t bytes) {
  if (memory)
    spares[roundUp(bytes)].push_back(memory);
}

void GpuRuntime::copyToDevice(DevicePointer to, const void *from, size_t bytes) {
  statistics.bytesToDevice += int64_t(bytes);
  device->copyToDevice(to, from, bytes);
}

void GpuRuntime::copyToHost(void *to, DevicePointer from, size_t bytes) {
  statistics.bytesToHost += int64_t(bytes);
  device->copyToHost(to, from, bytes);
}

} // namespace toy
