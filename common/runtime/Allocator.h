// The memory behind tensors in compiled programs. Safe to use from many threads.
//
// A loop asks for the same few sizes again and again, and fresh memory costs a page fault for every
// page. So freed buffers are kept, by size, for the next request.
#pragma once

#include "common/runtime/Threads.h"

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

namespace toy::runtime {

/// Aligned for any vector. Throws ProgramError when memory runs out.
void *allocateBuffer(size_t bytes);
void freeBuffer(void *buffer);

/// The bytes to allocate next for a gradient's tape that holds `used`, and needs room for `needed`.
/// Throws, in words of its own, if there is no such room.
int64_t reserveTape(int64_t used, int64_t needed);

/// Gives the memory of freed buffers back to the system, all but `keptBytes` of it.
void releaseSpareBuffers(size_t keptBytes = 0);

/// Whoever forks must hold this, or the child may find the free lists half changed.
std::mutex &getAllocatorMutex();

/// Lists the buffers that one call of compiled code has allocated and not yet freed. A call that
/// fails leaves some behind, and they are freed with the ledger.
class Ledger {
public:
  /// It is this thread's ledger for as long as it lives.
  Ledger() : outer(std::exchange(currentCall.ledger, this)) {}
  Ledger(const Ledger &) = delete;
  Ledger &operator=(const Ledger &) = delete;
  ~Ledger();

  /// Takes a buffer off the list, for whoever is to free it.
  void handOver(void *buffer);
  size_t size() const;

private:
  friend void *allocateBuffer(size_t bytes);
  friend void freeBuffer(void *buffer);
  void strikeOut(void *buffer);

  Ledger *outer;
  std::vector<void *> buffers;
};

} // namespace toy::runtime
