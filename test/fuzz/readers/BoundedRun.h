// Interprets a program that may loop for ever or ask for all memory, and stops it if it tries.
#pragma once

#include "ch2/interp/Interpreter.h"

namespace toy {

/// Runs `main`, if there is one and the module touches no file. What it prints is dropped.
void runBounded(Module &module, Handlers handlers, Diagnostics &diagnostics);

} // namespace toy
