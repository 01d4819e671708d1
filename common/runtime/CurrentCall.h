// What the run-time library knows of the call of compiled code that this thread is working on.
// Several calls may be under way at once, so none of it is global.
#pragma once

#include <atomic>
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

} // namespace toy::runtime
