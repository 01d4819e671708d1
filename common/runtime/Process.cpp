// The body runs on a thread of its own, since only a new thread can choose its stack. That leaves
// the first thread free to wait for signals, and to do what a signal handler may not.
#include "common/runtime/Process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <pthread.h>
#include <ranges>
#include <semaphore.h>
#include <sys/resource.h>
#include <unistd.h>

namespace toy::runtime {

static std::recursive_mutex actionsMutex;
static std::list<std::function<void()>> actions;
static std::atomic<int> endingSignal = 0;
static std::atomic<bool> hasProgressed = false;
static sem_t wakeUp; // For the first thread: the body is done, or a signal has come.

OnSignal::OnSignal(std::function<void()> action) {
  auto hold = holdSignals();
  position = actions.insert(actions.end(), std::move(action));
}

OnSignal::~OnSignal() {
  auto hold = holdSignals();
  actions.erase(position);
}

std::unique_lock<std::recursive_mutex> holdSignals() { return std::unique_lock(actionsMutex); }

void stopIfSignalled() {
  while (endingSignal != 0)
    pause();
}

void noteProgress() { hasProgressed = true; }

static void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

static void requestEnd(int signal) {
  endingSignal = signal;
  sem_post(&wakeUp);
}

/// Dying of the signal itself tells the shell what happened. The first process of a container
/// cannot.
[[noreturn]] static void die() {
  if (endingSignal == SIGSEGV)
    _exit(1);
  std::signal(endingSignal, SIG_DFL);
  std::raise(endingSignal);
  _exit(128 + endingSignal);
}

static void dieIfStuck(int) {
  if (!hasProgressed.exchange(false))
    die();
  alarm(1);
}

[[noreturn]] static void runActionsAndDie() {
  // After its stack has overflowed, the body may hold the lock for ever.
  auto hold =
      endingSignal == SIGSEGV ? std::unique_lock(actionsMutex, std::try_to_lock) : holdSignals();
  handle(SIGALRM, dieIfStuck);
  alarm(1);
  for (const std::function<void()> &action : std::views::reverse(actions))
    action();
  if (endingSignal == SIGSEGV)
    std::fputs("error: out of memory: the stack is full\n", stderr);
  die();
}

//===--- The stack ---===//

/// For all other threads, whatever `ulimit -s` says.
constexpr size_t UsualStackSize = size_t(8) << 20;

static uintptr_t stackLimit;
static struct sigaction otherFaultHandler;

static void handleFault(int, siginfo_t *fault, void *) {
  if (stackLimit - reinterpret_cast<uintptr_t>(fault->si_addr) <= GuardSize) {
    requestEnd(SIGSEGV);
    stopIfSignalled();
  }
  sigaction(SIGSEGV, &otherFaultHandler, nullptr); // It is some other fault, and will recur.
}

static void reportOverflowOfThisStack() {
  pthread_attr_t attributes;
  void *limit = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &limit, &size);
  pthread_attr_destroy(&attributes);
  stackLimit = reinterpret_cast<uintptr_t>(limit);

  static std::array<char, size_t(64) << 10> handlerStack;
  stack_t alternate{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  stack_t existing{}; // A sanitizer brings its own.
  if (sigaltstack(nullptr, &existing) == 0 && !existing.ss_sp)
    sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_sigaction = handleFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &otherFaultHandler);
}

size_t getLargeStackSize() {
  rlimit addressSpace{};
  getrlimit(RLIMIT_AS, &addressSpace);
  return std::min(size_t(1) << 30, addressSpace.rlim_cur / 4);
}

static bool startOnLargeStack(pthread_t &thread, void *(*start)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, UsualStackSize);
  pthread_setattr_default_np(&attributes);

  pthread_attr_setguardsize(&attributes, GuardSize);
  bool hasStarted = false;
  for (size_t size = getLargeStackSize(); !hasStarted && size >= GuardSize; size /= 2) {
    pthread_attr_setstacksize(&attributes, size);
    hasStarted = pthread_create(&thread, &attributes, start, argument) == 0;
  }
  pthread_attr_destroy(&attributes);
  return hasStarted;
}

/// The next file to be opened would take the number of a closed stream, and get its text. What
/// takes it here can be neither read nor written.
static void occupyClosedStreams() {
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      open("/", O_PATH);
}

int runProcess(const std::function<int()> &body) {
  occupyClosedStreams();
  // A closed pipe and a limit on the size of files are errors to report, not reasons to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  struct Call {
    const std::function<int()> &body;
    int result;
  } call{body, 0};
  auto start = [](void *argument) -> void * {
    // What `nohup` has made this process ignore stays ignored.
    for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU})
      if (struct sigaction old{};
          sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
        handle(signal, requestEnd);
    reportOverflowOfThisStack();
    auto *call = static_cast<Call *>(argument);
    call->result = call->body();
    sem_post(&wakeUp);
    return nullptr;
  };

  sem_init(&wakeUp, 0, 0);
  pthread_t thread;
  if (!startOnLargeStack(thread, start, &call))
    return body();
  while (sem_wait(&wakeUp) != 0)
    continue;
  if (endingSignal != 0)
    runActionsAndDie();
  pthread_join(thread, nullptr);
  return call.result;
}

} // namespace toy::runtime
