// Free lists by size, over malloc for small buffers and huge pages for large ones.
#include "common/runtime/Allocator.h"

#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"
#include "common/runtime/Limits.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <new>
#include <sys/mman.h>
#include <unordered_map>
#include <vector>

namespace toy::runtime {
namespace {

constexpr size_t CacheLine = 64;
constexpr size_t HugePage = size_t(2) << 20;

/// Stands just before each buffer.
struct alignas(CacheLine) Header {
  void *allocation;
  size_t mappedBytes; // 0 if the allocation came from malloc.
  size_t bytes;
  Ledger *ledger = nullptr;
  size_t ledgerIndex = 0;
};

size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

Header *obtainSmall(size_t bytes) {
  void *allocation = std::aligned_alloc(CacheLine, sizeof(Header) + roundUp(bytes, CacheLine));
  return allocation ? new (allocation) Header{allocation, 0, bytes} : nullptr;
}

/// Arrays that all started on a huge page would compete for the same cache sets, element by
/// element. So each starts a different `stagger` into its page.
Header *obtainLarge(size_t bytes, size_t stagger) {
  size_t mappedBytes = HugePage + stagger + sizeof(Header) + bytes;
  void *allocation =
      mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (allocation == MAP_FAILED)
    return nullptr;
  auto address = reinterpret_cast<uintptr_t>(allocation);
  char *page = static_cast<char *>(allocation) + (roundUp(address, HugePage) - address);
  madvise(page, bytes / HugePage * HugePage, MADV_HUGEPAGE);
  return new (page + stagger) Header{allocation, mappedBytes, bytes};
}

void giveBack(Header *header) {
  releaseMemory(header->bytes);
  if (header->mappedBytes)
    munmap(header->allocation, header->mappedBytes);
  else
    std::free(header->allocation);
}

class Pool {
public:
  ~Pool() { trimTo(0); }

  Header *allocate(size_t bytes) {
    Header *header = takeSpare(bytes);
    if (!header)
      header = obtain(bytes);
    liveBytes += bytes;
    peakBytes = std::max(peakBytes, liveBytes);
    return header;
  }

  void free(Header *header) {
    liveBytes -= header->bytes;
    spares[header->bytes].push_back(header);
    spareBytes += header->bytes;
  }

  void releaseSpares(size_t keptBytes) {
    if (keptBytes > 0)
      return trimTo(keptBytes);
    trimTo(0);
    spares.clear();
    peakBytes = liveBytes;
  }

  std::mutex mutex;

private:
  Header *takeSpare(size_t bytes) {
    std::vector<Header *> &list = spares[bytes];
    if (list.empty())
      return nullptr;
    Header *header = list.back();
    list.pop_back();
    spareBytes -= bytes;
    return header;
  }

  Header *obtain(size_t bytes) {
    // Spares may take the process only a little past what the program has needed at once.
    constexpr size_t Slack = size_t(16) << 20;
    size_t needed = liveBytes + bytes;
    size_t peak = std::max(peakBytes, needed);
    trimTo(peak + peak / 8 + Slack - needed);

    Header *header = tryToObtain(bytes);
    if (!header) {
      trimTo(0);
      header = tryToObtain(bytes);
    }
    if (!header)
      fail("out of memory: a tensor needs " + std::to_string(bytes) + " bytes, and " +
           std::to_string(liveBytes) + " are in use");
    return header;
  }

  Header *tryToObtain(size_t bytes) {
    if (!claimMemory(bytes))
      return nullptr;
    Header *header = bytes < HugePage ? obtainSmall(bytes)
                                      : obtainLarge(bytes, largeCount++ % 16 * 69 * CacheLine);
    if (!header)
      releaseMemory(bytes);
    return header;
  }

  void trimTo(size_t allowedBytes) {
    while (spareBytes > allowedBytes) {
      size_t bytes = spares.begin()->first;
      if (Header *header = takeSpare(bytes))
        giveBack(header);
      else
        spares.erase(bytes);
    }
  }

  std::unordered_map<size_t, std::vector<Header *>> spares;
  size_t liveBytes = 0;
  size_t peakBytes = 0;
  size_t spareBytes = 0;
  size_t largeCount = 0;
};

Pool pool;

Header *getHeader(void *buffer) { return static_cast<Header *>(buffer) - 1; }

} // namespace

void *allocateBuffer(size_t bytes) {
  // Sizes that change from turn to turn can then still share their buffers.
  if (bytes < HugePage)
    bytes = roundUp(bytes + (bytes == 0), std::max<size_t>(std::bit_floor(bytes) / 16, 1));
  std::scoped_lock lock(pool.mutex);
  Header *header = pool.allocate(bytes);
  header->ledger = currentCall.ledger;
  if (header->ledger) {
    header->ledgerIndex = header->ledger->buffers.size();
    header->ledger->buffers.push_back(header + 1);
  }
  return header + 1;
}

void freeBuffer(void *buffer) {
  std::scoped_lock lock(pool.mutex);
  if (Ledger *ledger = getHeader(buffer)->ledger)
    ledger->strikeOut(buffer);
  pool.free(getHeader(buffer));
}

/// The room doubles, so on the whole each number is copied about once. Most gradients run again and
/// again, so up to a point a tape starts with the room that earlier ones came to need.
int64_t reserveTape(int64_t used, int64_t needed) {
  constexpr int64_t MostToStartWith = 64 << 20;
  static thread_local int64_t start = 2048;
  for (int64_t bytes : {std::max(2 * needed, start), 2 * needed}) {
    try {
      freeBuffer(allocateBuffer(bytes));
      start = std::clamp(bytes, start, MostToStartWith);
      return bytes;
    } catch (const ProgramError &) {
      continue;
    }
  }
  failTape(used);
}

void releaseSpareBuffers(size_t keptBytes) {
  std::scoped_lock lock(pool.mutex);
  pool.releaseSpares(keptBytes);
}

std::mutex &getAllocatorMutex() { return pool.mutex; }

Ledger::~Ledger() {
  currentCall.ledger = outer;
  while (!buffers.empty())
    freeBuffer(buffers.back());
}

void Ledger::strikeOut(void *buffer) {
  Header *header = getHeader(buffer);
  getHeader(buffers.back())->ledgerIndex = header->ledgerIndex;
  buffers[header->ledgerIndex] = buffers.back();
  buffers.pop_back();
  header->ledger = nullptr;
}

void Ledger::handOver(void *buffer) {
  std::scoped_lock lock(pool.mutex);
  strikeOut(buffer);
}

size_t Ledger::size() const {
  std::scoped_lock lock(pool.mutex);
  return buffers.size();
}

} // namespace toy::runtime
