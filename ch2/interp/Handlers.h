// How the interpreter runs each operation of the Toy dialect.
#pragma once

#include "ch2/interp/Interpreter.h"

namespace toy {

void addTensorHandlers(Handlers &handlers);
void addControlHandlers(Handlers &handlers);

/// These serve any dialect's loops and calls.
void runWhileLoop(Execution &execution, function_ref<bool(const RuntimeValue &)> isTrue);
void runCall(Execution &execution);
void runReturn(Execution &execution);

} // namespace toy
