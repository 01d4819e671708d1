// The thread pool behind parallel loops.
#pragma once

#include "common/runtime/CurrentCall.h"

#include <cstdint>

namespace toy::runtime {

using Task = void (*)(void *context, int64_t index);

/// Runs task(context, 0) to task(context, count - 1) in any order, and waits for them all. If any
/// throw, one of the exceptions is thrown here. Inside a task, this is a plain loop.
void parallelFor(Task task, void *context, int64_t count);

/// For the child of a `fork`, which has the pool but none of its threads.
void forgetThreadPool();

} // namespace toy::runtime
