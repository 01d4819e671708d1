// The passes that give targets and kernels their meaning, on any machine. In the order that they
// run.
#pragma once

#include "ch4/passes/PassManager.h"
#include "ch5/lower/Lowering.h"
#include "common/Diagnostics.h"

namespace toy {

/// Reports calls that reach the wrong side, and gives the device its own clone of each
/// `host device` function that it calls. Afterwards every function belongs to one side.
Pass createSplitSidesPass(Diagnostics &diagnostics);

/// Checks what needs shapes: the axes of `thread`, and the sizes of device code and its tensors.
Pass createCheckDeviceCodePass(Diagnostics &diagnostics);

/// Replaces each launch by a toy.grid, with the kernel and all that it calls inlined.
Pass createInlineKernelsPass();

/// A toy.grid becomes an ordinary loop over its points, which fills in the result. So fusion and
/// ownership need to know nothing of launches. The loop has this attribute.
void addGridLowering(LoweringRules &rules);
constexpr StringLiteral LaunchAttr = "toy.launch";

/// Builds one turn of such a loop, once it works on buffers.
void buildLaunchedThread(Builder &builder, Operation &loop, Value thread);

/// For the CPU: makes each such loop a parallel one.
Pass createParallelizeLaunchesPass();

} // namespace toy
