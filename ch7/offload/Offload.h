// Moves work to the GPU. It runs just before chapter 5's scheduler, which gets what is left.
#pragma once

#include "ch4/passes/PassManager.h"
#include "ch5/dialect/LoopBuilder.h"

namespace toy {

/// Turns every launch, and every nest of more than `threshold` points, into a kernel function, and
/// the calls that pass its arguments and launch it. See DeviceLimits.h for the exceptions.
Pass createOffloadPass(int64_t threshold, size_t threadMemory);

bool isKernel(Function function);

/// Tells the run-time library each time that host code touches a buffer of one of these types.
void insertCoherenceCalls(Function function, const DenseSet<Type> &deviceTypes);

/// Calls a function of the run-time library that takes one buffer.
void callWithBuffer(LoopBuilder &builder, StringRef callee, Value buffer);

} // namespace toy
