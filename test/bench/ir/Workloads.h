// The work that is timed, described once, so that Toy's IR and MLIR are given exactly the same.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <stdexcept>

namespace toy::bench {

constexpr size_t HotShapes = 16;
constexpr size_t Hits = 1'000'000;
constexpr size_t Misses = 100'000;
constexpr size_t ClonedOps = 100'000;

/// A different shape for each `i`.
inline std::array<int64_t, 2> getShape(size_t i) {
  return {int64_t(i / 256) + 1, int64_t(i % 256) + 1};
}

/// The cloned function takes two tensors. Each operation reads the last two values, but for every
/// eighth, which is a constant. The last operation is the return.
enum class OpKind : uint8_t { Constant, Add, Mul };
inline OpKind getOpKind(size_t i) {
  if (i % 8 == 0)
    return OpKind::Constant;
  return i % 2 == 0 ? OpKind::Add : OpKind::Mul;
}

/// The time for which this thread has run, which other processes disturb less than the wall clock.
inline double getThreadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double(now.tv_sec) * 1e9) + double(now.tv_nsec);
}

template <typename Work> double measureEach(size_t count, Work work) {
  double start = getThreadNanoseconds();
  work();
  return (getThreadNanoseconds() - start) / double(count);
}

inline void check(bool condition, const char *fault) {
  if (!condition)
    throw std::runtime_error(fault);
}

/// Nanoseconds for one look-up, or for one cloned operation. Each starts from a fresh context.
struct Subject {
  double (*timeHit)();
  double (*timeMiss)();
  double (*timeClone)();
};

Subject getToy();
Subject getMLIR();

} // namespace toy::bench
