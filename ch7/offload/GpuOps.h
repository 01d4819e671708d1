// What a kernel has that other loop-level IR lacks, and how host code drives the device.
#pragma once

#include "ch2/ir/Attributes.h"
#include "ch2/ir/OpDefinition.h"
#include "ch5/dialect/LoopTypes.h"
#include "ch5/schedule/Schedule.h"

namespace toy::attr {
constexpr AttrName<IntegerAttr> Offset = "offset";
} // namespace toy::attr

namespace toy::gpu {

/// A launch is a row of blocks, and each block a row of this many threads.
constexpr int64_t BlockSize = MaxThreads;

extern const OpDefinition ThreadId, BlockId;
/// Waits for all threads of the block. Afterwards each sees what the others wrote before it.
extern const OpDefinition Barrier;
/// {offset}, in words: a buffer in the fast memory that the threads of a block share.
extern const OpDefinition SharedMemory;

/// The attributes of a kernel function.
constexpr StringLiteral BlocksAttr = "gpu.blocks";
constexpr StringLiteral SharedBytesAttr = "gpu.shared_bytes";

} // namespace toy::gpu

namespace toy {
/// A device's small memories are handed out in words of eight bytes.
inline int64_t countWords(Type buffer) { return llvm::divideCeilSigned(countBytes(buffer), 8); }
} // namespace toy

/// See ch7/runtime/GpuRuntime.h. Those in the first two groups take one value.
namespace toy::calls {

constexpr StringLiteral GpuPrefix = "toy_gpu_";
constexpr StringLiteral GpuAllocated = "toy_gpu_allocated";
constexpr StringLiteral GpuFreeing = "toy_gpu_freeing";
constexpr StringLiteral GpuHostReads = "toy_gpu_host_reads";
constexpr StringLiteral GpuHostWrites = "toy_gpu_host_writes";
constexpr StringLiteral GpuIsAhead = "toy_gpu_is_ahead";

constexpr StringLiteral GpuPassInput = "toy_gpu_pass_input";
constexpr StringLiteral GpuPassOutput = "toy_gpu_pass_output";
constexpr StringLiteral GpuPassNumber = "toy_gpu_pass_number";
constexpr StringLiteral GpuPassF32 = "toy_gpu_pass_f32";
constexpr StringLiteral GpuPassIndex = "toy_gpu_pass_index";

constexpr StringLiteral GpuLaunch = "toy_gpu_launch"; // The text is the kernel's name.
constexpr StringLiteral GpuFinish = "toy_gpu_finish";

} // namespace toy::calls
