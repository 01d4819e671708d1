// Defines the operations of kernels.
#include "ch7/offload/GpuOps.h"

#include "ch2/text/Printer.h"

namespace toy::gpu {

static const OpSyntax AlongX{[](Printer &printer, Operation &) { printer << " x"; }};

const OpDefinition ThreadId{"gpu.thread_id", 0, 1, Pure, nullptr, &AlongX};
const OpDefinition BlockId{"gpu.block_id", 0, 1, Pure, nullptr, &AlongX};
const OpDefinition Barrier{"gpu.barrier", 0, 0};
const OpDefinition SharedMemory{"gpu.shared_memory", 0, 1, Pure};

} // namespace toy::gpu
