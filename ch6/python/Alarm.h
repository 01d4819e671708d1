// A clock for compiled code, which cannot afford to look at one.
#pragma once

#include <atomic>
#include <mutex>

namespace toy {

/// Rings within 50 ms. `toy_is_interrupted` is set while any alarm is ringing.
class Alarm {
public:
  Alarm();
  ~Alarm();

  void ring();
  bool isRinging() const { return hasRung; }

  /// Whoever forks must hold this. The child then forgets the alarms of the threads that it lacks.
  static std::mutex mutex;
  static void forgetAll();

private:
  static void tick();

  std::atomic<bool> hasRung = false;
};

} // namespace toy
