// How the interpreter runs the loop level. It is stricter than a processor: it checks every access
// and every free, so a wrong pass stops here instead of giving a wrong number.
#pragma once

#include "ch2/interp/Handlers.h"
#include "ch2/interp/Interpreter.h"

#include "llvm/ADT/StringMap.h"

namespace toy {

void addArithmeticHandlers(Handlers &handlers);
void addMemoryHandlers(Handlers &handlers);
void addLoopControlHandlers(Handlers &handlers);

/// The elements of a memref value.
llvm::MutableArrayRef<double> getBufferElements(const RuntimeValue &buffer);
llvm::MutableArrayRef<double> getWritableElements(const RuntimeValue &buffer);
ArrayRef<int64_t> getBufferShape(const RuntimeValue &buffer);

/// The shape of the result, whose `?` sizes are the operands from `first` on.
Shape getResultShape(Execution &execution, unsigned first = 0);

/// How many buffers have come from memref.alloc and not met memref.dealloc, since the last call.
int64_t takeLeakCount();

// The run-time library by name, for whoever makes a program's calls on its behalf.

/// Each function in RuntimeCalls.h takes at most a text, one tensor or scalar, and some integers.
struct RuntimeArguments {
  Effects &effects;
  std::string text;
  llvm::MutableArrayRef<double> elements;
  ArrayRef<int64_t> shape;
  SmallVector<int64_t, 2> integers;
  ElementType type = ElementType::F64; // Of the tensor.
  int64_t result = 0;
};

using RuntimeFunction = void (*)(RuntimeArguments &);
const llvm::StringMap<RuntimeFunction> &getRuntimeLibrary();

} // namespace toy
