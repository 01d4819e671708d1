// Runs a job on a stack of its own, so that it has room to recurse, and can pause.
//
// A job that pauses returns to its caller, who is then back on its own stack, and free to write
// what was printed or to handle Ctrl-C. So nothing ever has to call back into another language.
#pragma once

#include "ch6/python/Alarm.h"
#include "ch6/python/toyc.h"
#include "common/LLVM.h"
#include "common/runtime/Threads.h"

#include <optional>
#include <string>
#include <thread>
#include <ucontext.h>

namespace toy {

class Runner {
public:
  /// Throws std::bad_alloc.
  Runner();
  ~Runner();

  /// A job writes to the stream what the caller is to find in `text`.
  using Job = std::function<LogicalResult(raw_ostream &)>;
  toyc_status start(Job newJob);
  toyc_status resume();
  toyc_status cancel();

  /// For a job: runs compiled code, which pauses at each print and whenever the alarm rings.
  LogicalResult runPausing(function_ref<LogicalResult()> run);

  std::string text;

private:
  static void enter();
  LogicalResult runJob();
  void print(std::string_view line);
  bool shouldStop();
  void pause();

  size_t stackSize = 0;
  void *stack = nullptr;
  ucontext_t callerContext{};
  ucontext_t jobContext{};

  Job job;
  toyc_status status = TOYC_DONE;
  runtime::CurrentCall pausedCall;
  std::thread::id thread; // Only this one may pause. Others help with parallel loops.
  std::optional<Alarm> alarm;
  std::atomic<bool> isCancelled = false;
  std::mutex printedMutex;
  std::string printed;
};

} // namespace toy
