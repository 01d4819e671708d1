// The thread pool behind parallel loops, and what the run-time library knows of the call of
// compiled code that a thread is working on. Several calls may be under way at once, so none of
// that is global.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace toy::runtime {

class Ledger;
class ScopedOutput;

/// A thread that helps with a parallel loop takes a copy from the loop's caller.
struct CurrentCall {
  Ledger *ledger = nullptr;
  const ScopedOutput *output = nullptr;
  /// How many threads, the caller among them, share a parallel loop.
  unsigned threadCount = 1;
  /// Asked whenever the code finds `toy_is_interrupted` set. With none, that is reason enough.
  const std::function<bool()> *shouldStop = nullptr;
};

inline thread_local CurrentCall currentCall;

/// Some call may have to stop. Long loops test this flag, which costs them less than asking.
// NOLINTNEXTLINE(readability-identifier-naming): compiled code links to it.
extern "C" std::atomic<bool> toy_is_interrupted;

inline bool shouldStop() {
  return toy_is_interrupted && (!currentCall.shouldStop || (*currentCall.shouldStop)());
}

using Task = void (*)(void *context, int64_t index);

/// Runs task(context, 0) to task(context, count - 1) in any order, and waits for them all. If any
/// throw, one of the exceptions is thrown here. Inside a task, this is a plain loop.
void parallelFor(Task task, void *context, int64_t count);

/// For the child of a `fork`, which has the pool but none of its threads.
void forgetThreadPool();

} // namespace toy::runtime
