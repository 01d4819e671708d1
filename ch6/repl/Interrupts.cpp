// The handler of SIGINT.
#include "ch6/repl/Interrupts.h"

#include "ch6/runtime/Exports.h"

#include <pthread.h>

namespace toy {

static std::atomic<pthread_t> replThread;

/// Any thread may get the signal, but it ends a wait only in that one, so it is passed on.
static void handleInterrupt(int signal) {
  if (pthread_equal(pthread_self(), replThread))
    runtime::toy_is_interrupted = true;
  else
    pthread_kill(replThread, signal);
}

InterruptCatcher::InterruptCatcher() {
  replThread = pthread_self();
  runtime::toy_is_interrupted = false;
  struct sigaction action{};
  action.sa_handler = handleInterrupt;
  action.sa_flags = SA_RESTART; // That resumes any call but the wait for a key.
  sigaction(SIGINT, &action, &previous);
}

InterruptCatcher::~InterruptCatcher() { sigaction(SIGINT, &previous, nullptr); }

bool isInterrupted() { return runtime::toy_is_interrupted; }

} // namespace toy
