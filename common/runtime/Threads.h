// The thread pool behind parallel loops.
#pragma once

#include <cstdint>

namespace toy::runtime {

/// How many threads, the caller among them, share a parallel loop from now on.
void setThreadCount(unsigned count);

using Task = void (*)(void *context, int64_t index);

/// Runs task(context, 0) to task(context, count - 1) in any order, and waits for them all. If any
/// throw, one of the exceptions is thrown here. Inside a task, this is a plain loop.
void parallelFor(Task task, void *context, int64_t count);

} // namespace toy::runtime
