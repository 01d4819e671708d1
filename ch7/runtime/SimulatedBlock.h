// Runs the threads of a block on the CPU, one at a time.
#pragma once

#include "common/LLVM.h"

namespace toy::sim {

// What a kernel calls in place of the GPU's own instructions.
int32_t getThreadId();
int32_t getBlockId();
void waitAtBarrier(int32_t barrier);
double *getSharedMemory();

/// A kernel with shared memory has barriers. Then each thread gets a stack of its own, a fiber,
/// and runs until its next barrier before the following thread has a turn.
void runBlock(int32_t block, int64_t sharedBytes, bool isReversed, function_ref<void()> runThread);

} // namespace toy::sim
