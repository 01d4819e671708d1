// Turns an operation's row into the handler that the interpreter calls.
#pragma once

#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Interpreter.h"

namespace toy {

/// An operation whose type rule has passed, so its operands are known to fit.
struct Evaluation {
  Execution &operands;
  const TypeQuery &query;
  // Of the result. It is rounded to this type afterwards.
  ArrayRef<int64_t> shape;
  ElementType type;

  Operation &getOp() const { return operands.getOp(); }

  RuntimeValue generate(function_ref<double(int64_t)> getElement) const {
    RuntimeValue result = makeTensor(shape);
    for (auto [i, element] : llvm::enumerate(getMutableElements(result)))
      element = getElement(int64_t(i));
    return result;
  }

  RuntimeValue copy(ArrayRef<double> elements) const { return makeTensor(shape, elements); }
};

/// The bytes that `save` writes after its header.
std::string encodeElements(ArrayRef<double> elements, ElementType type);

/// Null for a terminator that only hands values to its parent.
Handler makeHandler(const OpDefinition &definition);

/// The operation, with the shapes and the values that its operands have turned out to have.
TypeQuery getTypeQuery(Execution &execution);

// ControlOps.cpp has these. They serve any dialect's loops and calls.
/// Throws unless the tensor has one element.
bool isTrue(const RuntimeValue &condition);
void runWhileLoop(Execution &execution, function_ref<bool(const RuntimeValue &)> isTrue);
void runCall(Execution &execution);
void runJump(Execution &execution);

/// Stops a program that has done what no Toy program can. The message starts with FaultPrefix.
[[noreturn]] void failInternally(const Twine &what);
constexpr StringLiteral FaultPrefix = "internal error: the compiled program ";

} // namespace toy
