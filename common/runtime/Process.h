// What toyc and an executable both need of their process: a stack with room for the deepest program
// allowed, and an orderly end when a signal such as Ctrl-C's comes.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace toy::runtime {

/// The size to try first for such a stack. Only the pages that are touched cost memory, but all of
/// them count against `ulimit -v`.
size_t getLargeStackSize();
/// No frame is large enough to step over this.
constexpr size_t GuardSize = size_t(4) << 20;

/// Runs `body` in such a process, and returns its result.
int runProcess(const std::function<int()> &body);

/// If a signal ends the process while this lives, `action` runs first, on another thread. The
/// latest runs first.
class OnSignal {
public:
  explicit OnSignal(std::function<void()> action);
  OnSignal(const OnSignal &) = delete;
  OnSignal &operator=(const OnSignal &) = delete;
  ~OnSignal();

private:
  std::list<std::function<void()>>::iterator position;
};

/// A signal that comes while the result lives has to wait.
[[nodiscard]] std::unique_lock<std::recursive_mutex> holdSignals();

/// Does not return if a signal is ending the process.
void stopIfSignalled();

/// An action may be stuck on a pipe that nobody reads. It is given up after a second without this.
void noteProgress();

} // namespace toy::runtime
