// Runs one kernel on the simulator, with no Toy program around it.
#pragma once

#include "ch7/offload/KernelBuilder.h"

namespace toy {

/// `input` and `output` are buffers of f64, of the shape <rows, columns>.
using RowKernel = void (*)(KernelBuilder &k, Value input, Value output, int64_t rows,
                           int64_t columns);

/// All of a `main`. It reads the input from standard input, and prints the output. On standard
/// error it says how many loads one thread has, if it takes every turn and every branch.
int runRowKernel(RowKernel build, int64_t columns);

} // namespace toy
