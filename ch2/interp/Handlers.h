// How the interpreter runs each operation of the Toy dialect, and what later handlers share.
#pragma once

#include "ch2/interp/Interpreter.h"

namespace toy {

class ShapeQuery;

void addTensorHandlers(Handlers &handlers);
void addControlHandlers(Handlers &handlers);

/// The operation, with the shapes and the values that its operands have turned out to have.
ShapeQuery getShapeQuery(Execution &execution);
/// Throws unless the tensor has one element.
bool isTrue(const RuntimeValue &condition);

/// These serve any dialect's loops and calls.
void runWhileLoop(Execution &execution, function_ref<bool(const RuntimeValue &)> isTrue);
void runCall(Execution &execution);
void runReturn(Execution &execution);

/// Stops a program that has done what no Toy program can. The message starts with FaultPrefix.
[[noreturn]] void failInternally(const Twine &what);
constexpr StringLiteral FaultPrefix = "internal error: the compiled program ";

} // namespace toy
