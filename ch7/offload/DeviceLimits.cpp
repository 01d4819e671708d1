// Counts the memory that a thread would hold, and the parameters that its kernel would take.
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Outline.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/offload/Offload.h"

namespace toy {

/// Both sides of an `if` leave as many buffers live, and a turn of a loop leaves what it found.
static void count(Block &block, BufferCounts &live, BufferCounts &peak) {
  for (Operation &op : block) {
    if (op.is(memref::Alloc)) {
      int64_t size = countWords(op.getResult().getType());
      peak[size] = std::max(peak[size], ++live[size]);
    } else if (op.is(memref::Dealloc)) {
      --live[countWords(op.getOperand().getType())];
    } else if (!op.getRegions().empty()) {
      const BufferCounts before = live;
      for (Region &region : op.getRegions())
        count(region.getBlock(), live = before, peak);
    }
  }
}

BufferCounts countPeakBuffers(Block &block) {
  BufferCounts live;
  BufferCounts peak;
  count(block, live, peak);
  return peak;
}

std::string explainMisfit(Operation &op, size_t threadMemory) {
  // Of 4 KiB. One more may be added: a reduction's result, or the buffer for records.
  constexpr size_t MaxArguments = 4096 / sizeof(double) - 1;
  Values arguments = getOutlinedArguments(op);
  size_t sizes = 0; // Each `?` of a buffer is an argument too.
  for (Type type : getTypes(arguments))
    sizes += isDynamic(type) ? llvm::count(getShapeOf(type), Dynamic) : 0;
  if (arguments.size() + sizes > MaxArguments)
    return "it uses more than the 511 values that a kernel can take";

  size_t room = threadMemory - threadMemory / 16; // The rest is for spills.
  size_t bytes = 0;
  for (Region &region : op.getRegions())
    for (auto [size, buffers] : countPeakBuffers(region.getBlock()))
      bytes += size * buffers * sizeof(double);
  if (bytes <= room)
    return "";
  return "a thread would hold more than " + std::to_string(room >> 10) + " KiB of tensors";
}

} // namespace toy
