// Each thread starts on its own share of a loop's tasks, then helps with what others have left.
// The tasks themselves are fixed by the compiler, so results never depend on who ran what.
#include "common/runtime/Threads.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace toy::runtime {
namespace {

/// One thread's tasks. The same thread gets the same rows in loop after loop, and has them cached.
struct alignas(64) Share {
  std::atomic<int64_t> next = 0;
  int64_t end = 0;
};

using Clock = std::chrono::steady_clock;

/// To give way to other threads takes as long as a short task, so this watches for a moment first.
bool comesTrueSoon(auto isTrue) {
  for (Clock::time_point end = Clock::now() + std::chrono::microseconds(5); !isTrue();)
    if (Clock::now() > end) {
      std::this_thread::yield();
      return false;
    }
  return true;
}

class ThreadPool {
public:
  explicit ThreadPool(unsigned threadCount) : shares(threadCount) {
    // A task keeps its tiles on the stack, whatever size this process gives its other threads.
    constexpr size_t StackSize = size_t(8) << 20;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, StackSize);
    auto start = [](void *pool) -> void * {
      static_cast<ThreadPool *>(pool)->serve();
      return nullptr;
    };
    // If the system allows no more threads, the shares without one are taken by the others.
    for (pthread_t worker; workers.size() + 1 < threadCount &&
                           pthread_create(&worker, &attributes, start, this) == 0;)
      workers.push_back(worker);
    pthread_attr_destroy(&attributes);
  }

  ~ThreadPool() {
    isStopping = true;
    announce();
    for (pthread_t worker : workers)
      pthread_join(worker, nullptr);
  }

  void run(Task newTask, void *newContext, int64_t count) {
    task = newTask;
    context = newContext;
    call = currentCall;
    auto shareCount = int64_t(shares.size());
    for (int64_t i = 0; i < shareCount; ++i) {
      shares[i].next = count * i / shareCount;
      shares[i].end = count * (i + 1) / shareCount;
    }
    isOpen = true;
    announce();
    runTasks(0);

    // A worker that wakes late finds the loop closed, so nobody waits for it.
    isOpen = false;
    while (!comesTrueSoon([&] { return busyWorkers == 0; }))
      shouldStop(); // The workers will heed the answer, but only this thread can find it out.
    if (hasFailed.exchange(false))
      std::rethrow_exception(std::exchange(firstError, nullptr));
  }

  size_t size() const { return shares.size(); }

private:
  void announce() {
    std::scoped_lock lock(mutex);
    ++loopNumber;
    wakeUp.notify_all();
  }

  /// The next loop often comes sooner than a sleeping thread could wake, so spin for a while first.
  void waitForLoopAfter(uint64_t seen) {
    Clock::time_point bedtime = Clock::now() + std::chrono::microseconds(300);
    while (Clock::now() < bedtime)
      if (comesTrueSoon([&] { return loopNumber != seen; }))
        return;
    std::unique_lock lock(mutex);
    wakeUp.wait(lock, [&] { return loopNumber != seen; });
  }

  void serve() {
    unsigned self = ++startedWorkers;
    for (uint64_t seen = 0; !isStopping;) {
      waitForLoopAfter(seen);
      seen = loopNumber;
      ++busyWorkers;
      if (isOpen)
        runTasks(self);
      --busyWorkers;
    }
  }

  void runTasks(unsigned self) {
    currentCall = call;
    try {
      for (size_t i = 0; i < shares.size(); ++i) {
        Share &share = shares[(self + i) % shares.size()];
        for (int64_t index = share.next++; index < share.end && !hasFailed; index = share.next++)
          task(context, index);
      }
    } catch (...) {
      if (!hasFailed.exchange(true))
        firstError = std::current_exception();
    }
  }

  // What changes with each loop reaches a worker in one cache line.
  alignas(64) Task task = nullptr;
  void *context = nullptr;
  CurrentCall call;
  std::atomic<uint64_t> loopNumber = 0;
  std::atomic<unsigned> busyWorkers = 0;
  std::atomic<bool> isOpen = false;

  alignas(64) std::vector<Share> shares;
  std::exception_ptr firstError;
  std::atomic<bool> hasFailed = false;
  std::atomic<bool> isStopping = false;
  std::atomic<unsigned> startedWorkers = 0;

  alignas(64) std::mutex mutex;
  std::condition_variable wakeUp;
  std::vector<pthread_t> workers;
};

std::atomic<bool> isPoolTaken = false;
std::unique_ptr<ThreadPool> threadPool; // Started by the first loop that needs it.

} // namespace

std::atomic<bool> toy_is_interrupted = false;

void parallelFor(Task task, void *context, int64_t count) {
  // A second caller does not wait for the pool, and nor does a task. Results are the same without.
  if (currentCall.threadCount == 1 || count == 1 || isPoolTaken.exchange(true)) {
    for (int64_t index = 0; index < count; ++index)
      task(context, index);
    return;
  }
  struct Turn {
    ~Turn() { isPoolTaken = false; }
  } turn;
  if (!threadPool || threadPool->size() != currentCall.threadCount)
    threadPool = std::make_unique<ThreadPool>(currentCall.threadCount);
  threadPool->run(task, context, count);
}

void forgetThreadPool() {
  std::ignore = threadPool.release(); // Its destructor would wait for those threads.
  isPoolTaken = false;
}

} // namespace toy::runtime
