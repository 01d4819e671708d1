// Switches between the caller's stack and the job's, with the C library's `swapcontext`.
#include "ch6/python/Runner.h"

#include "common/runtime/Error.h"
#include "common/runtime/Print.h"
#include "common/runtime/Process.h"

#include <sys/mman.h>

namespace toy {

Runner::Runner() {
  for (stackSize = runtime::getLargeStackSize(); stackSize > runtime::GuardSize; stackSize /= 2) {
    stack = mmap(nullptr, stackSize, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack != MAP_FAILED) {
      mprotect(stack, runtime::GuardSize, PROT_NONE);
      return;
    }
  }
  throw std::bad_alloc();
}

Runner::~Runner() {
  cancel();
  munmap(stack, stackSize);
}

static thread_local Runner *starting = nullptr; // `makecontext` can pass only ints.

toyc_status Runner::start(Job newJob) {
  cancel();
  job = std::move(newJob);
  isCancelled = false;
  pausedCall = {};
  thread = std::this_thread::get_id();
  getcontext(&jobContext);
  jobContext.uc_stack = {.ss_sp = stack, .ss_size = stackSize};
  jobContext.uc_link = &callerContext;
  makecontext(&jobContext, enter, 0);
  starting = this;
  status = TOYC_PAUSED;
  return resume();
}

void Runner::enter() {
  Runner &runner = *starting;
  runner.status = succeeded(runner.runJob()) ? TOYC_DONE : TOYC_FAILED;
}

/// No exception may leave this stack: there is nothing below to catch it.
LogicalResult Runner::runJob() {
  try {
    std::string report;
    llvm::raw_string_ostream os(report);
    LogicalResult result = job(os);
    text = std::move(report);
    return result;
  } catch (const std::bad_alloc &) {
    text = "out of memory"; // Short enough to need none.
  } catch (const std::exception &error) {
    text = formatMessage({.file = "toyc"}, "error", error.what());
  }
  return failure();
}

toyc_status Runner::resume() {
  if (status != TOYC_PAUSED)
    return status;
  // During a pause this thread may make other calls, so the job takes its own state along.
  std::swap(runtime::currentCall, pausedCall);
  swapcontext(&callerContext, &jobContext);
  std::swap(runtime::currentCall, pausedCall);
  return status;
}

toyc_status Runner::cancel() {
  isCancelled = true;
  return resume();
}

LogicalResult Runner::runPausing(function_ref<LogicalResult()> run) {
  std::function<bool()> ask = [this] { return shouldStop(); };
  runtime::currentCall.shouldStop = &ask;
  runtime::ScopedOutput output([this](std::string_view line) { print(line); });
  alarm.emplace();
  llvm::scope_exit silence([this] { alarm.reset(); });
  LogicalResult result = run();
  if (!printed.empty()) // By the other threads of a parallel loop.
    pause();
  printed.clear();
  return result;
}

void Runner::print(std::string_view line) {
  {
    std::scoped_lock lock(printedMutex);
    printed += line;
  }
  if (std::this_thread::get_id() == thread)
    pause();
  if (isCancelled)
    fail("interrupted");
}

bool Runner::shouldStop() {
  if (std::this_thread::get_id() == thread && alarm && alarm->isRinging())
    pause();
  return isCancelled;
}

void Runner::pause() {
  if (isCancelled)
    return;
  {
    std::scoped_lock lock(printedMutex);
    text = std::exchange(printed, {});
  }
  alarm.reset();
  swapcontext(&jobContext, &callerContext);
  // Once the job is cancelled, every thread that works on it has to come and ask.
  if (Alarm &next = alarm.emplace(); isCancelled)
    next.ring();
}

} // namespace toy
