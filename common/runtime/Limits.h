// How many cores and how much memory this process may use. A container may allow far less than the
// machine has.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace toy::runtime {

constexpr unsigned MaxThreads = 1024;

unsigned countAvailableCores();
size_t getPhysicalMemory();
/// The least of that, a container's limit and `ulimit -v`.
size_t getMemoryLimit();

/// Linux grants any request for memory, and kills a process that then uses too much. So tensors are
/// counted, and one that would not fit is refused.
[[nodiscard]] bool claimMemory(size_t bytes);
void releaseMemory(size_t bytes);

template <typename T> struct ClaimingAllocator {
  using value_type = T;
  bool operator==(const ClaimingAllocator &) const = default;

  T *allocate(size_t count) {
    T *memory = std::allocator<T>().allocate(count);
    if (claimMemory(count * sizeof(T)))
      return memory;
    std::allocator<T>().deallocate(memory, count);
    throw std::bad_alloc();
  }
  void deallocate(T *memory, size_t count) {
    std::allocator<T>().deallocate(memory, count);
    releaseMemory(count * sizeof(T));
  }
};

/// The elements of a tensor that is not in a compiled program's buffer.
using ElementVector = std::vector<double, ClaimingAllocator<double>>;

} // namespace toy::runtime
