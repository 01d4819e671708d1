// How the interpreter runs the loop level. It is stricter than a processor: it checks every access
// and every free, so a wrong pass stops here instead of giving a wrong number.
#pragma once

#include "ch2/interp/Handlers.h"
#include "ch5/interp/RuntimeLibrary.h"

namespace toy {

void addArithmeticHandlers(Handlers &handlers);
void addMemoryHandlers(Handlers &handlers);
void addLoopControlHandlers(Handlers &handlers);
void addNestHandlers(Handlers &handlers);

/// Those of a call to the run-time library. They may point into `first`.
RuntimeArguments getRuntimeArguments(Execution &execution, RuntimeValue &first);

/// The elements of a memref value.
llvm::MutableArrayRef<double> getBufferElements(const RuntimeValue &buffer);
llvm::MutableArrayRef<double> getWritableElements(const RuntimeValue &buffer);
ArrayRef<int64_t> getBufferShape(const RuntimeValue &buffer);

/// How many buffers have come from memref.alloc and not met memref.dealloc, since the last call.
int64_t takeLeakCount();

} // namespace toy
