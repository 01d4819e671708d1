// What the recipes are told about the processor. The defaults are fixed, so that this chapter
// gives the same IR everywhere; chapter 6 fills in the host's figures.
#pragma once

#include <cstdint>

namespace toy {

/// The processor fetches ahead within each such piece of memory by itself.
constexpr int64_t PageBytes = 4096;

struct Machine {
  int64_t vectorBytes = 32;
  int64_t vectorRegisters = 16;
  int64_t level2CacheBytes = int64_t(512) << 10;
  int64_t threads = 2;
};

} // namespace toy
