// The functions of the run-time library that loop-level IR declares and calls. Text, for printing
// or as a path, travels in the call's `text` attribute.
#pragma once

#include "ch5/dialect/LoopOps.h"
#include "common/LLVM.h"

namespace toy::calls {

constexpr StringLiteral PrintText = "toy_print_text";           // ()
constexpr StringLiteral PrintScalar = "toy_print_scalar";       // (f64)
constexpr StringLiteral PrintTensor = "toy_print_tensor";       // (buffer)
constexpr StringLiteral EndPrint = "toy_end_print";             // ()
constexpr StringLiteral PrintConverted = "toy_print_converted"; // (buffer)
constexpr StringLiteral EndPrintf = "toy_end_printf";           // ()
constexpr StringLiteral Load = "toy_load";                      // (buffer)
constexpr StringLiteral Save = "toy_save";                      // (buffer)

constexpr StringLiteral Read = "toy_read"; // (buffer): the bytes that were just counted.

// These give an index.
constexpr StringLiteral ReserveTape = "toy_reserve_tape"; // (bytes used, bytes needed)
constexpr StringLiteral CountBytes = "toy_count_bytes";   // ()
constexpr StringLiteral MeasureNpy = "toy_measure_npy";   // (axis, wanted sizes...)

// These do not return.
constexpr StringLiteral FailPrefix = "toy_fail_";
constexpr StringLiteral FailIndex = "toy_fail_index";         // (f64, size)
constexpr StringLiteral FailWindow = "toy_fail_window";       // (f64, length, size)
constexpr StringLiteral FailBound = "toy_fail_bound";         // (f64)
constexpr StringLiteral FailInteger = "toy_fail_integer";     // (f64)
constexpr StringLiteral FailSizes = "toy_fail_sizes";         // (sizes...)
constexpr StringLiteral FailStep = "toy_fail_step";           // (f64)
constexpr StringLiteral FailSeed = "toy_fail_seed";           // (f64)
constexpr StringLiteral FailRecursion = "toy_fail_recursion"; // ()

/// A function is declared once for each list of types that it is called with, under a name with a
/// suffix. This is the name without it.
inline StringRef getName(const Operation &call) { return call.get(attr::Callee).split('.').first; }

/// A function of the program may have any name, but it has a body.
inline bool isFailure(Operation &op) {
  return op.is(func::Call) && getName(op).starts_with(FailPrefix) && getCallee(op).isDeclaration();
}

} // namespace toy::calls
