// One thread rings all the alarms. It ends when it finds none, so an idle process has no timer.
#include "ch6/python/Alarm.h"

#include "common/runtime/Threads.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <vector>

namespace toy {

std::mutex Alarm::mutex;
static std::vector<Alarm *> alarms;
static bool isTicking = false;

void Alarm::tick() {
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    std::scoped_lock lock(mutex);
    if (alarms.empty()) {
      isTicking = false;
      return;
    }
    for (Alarm *alarm : alarms)
      alarm->hasRung = true;
    runtime::toy_is_interrupted = true;
  }
}

Alarm::Alarm() {
  std::scoped_lock lock(mutex);
  alarms.push_back(this);
  try {
    if (!isTicking)
      std::thread(tick).detach();
    isTicking = true;
  } catch (const std::system_error &) {
    return; // The system allows no more threads. The call can still run, though not be stopped.
  }
}

Alarm::~Alarm() {
  std::scoped_lock lock(mutex);
  std::erase(alarms, this);
  runtime::toy_is_interrupted = std::ranges::any_of(alarms, &Alarm::isRinging);
}

void Alarm::ring() {
  std::scoped_lock lock(mutex);
  hasRung = true;
  runtime::toy_is_interrupted = true;
}

void Alarm::forgetAll() {
  alarms.clear();
  isTicking = false;
  runtime::toy_is_interrupted = false;
}

} // namespace toy
