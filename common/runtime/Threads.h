// The thread pool behind parallel loops, and the large stack that deep recursion needs.
#pragma once

#include <cstdint>
#include <functional>

namespace toy::runtime {

constexpr unsigned MaxThreads = 1024;

/// The cores that this process may use.
unsigned countAvailableCores();

/// How many threads, the caller among them, share a parallel loop from now on.
void setThreadCount(unsigned count);

using Task = void (*)(void *context, int64_t index);

/// Runs task(context, 0) to task(context, count - 1) in any order, and waits for them all. If any
/// throw, one of the exceptions is thrown here. Inside a task, this is a plain loop.
void parallelFor(Task task, void *context, int64_t count);

/// Runs `body` on a stack that has room for the deepest program allowed, and returns its result.
int runWithLargeStack(const std::function<int()> &body);

} // namespace toy::runtime
