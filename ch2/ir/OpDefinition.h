// An OpDefinition says what all operations of one kind have in common, such as every `toy.add`.
#pragma once

#include "common/LLVM.h"

namespace toy {

struct Evaluation;
class Execution;
class Operation;
struct OperationState;
class Printer;
class Reader;
struct RuntimeValue;
class Type;
class TypeQuery;
class Value;

/// Facts that let a pass handle an operation without knowing which one it is.
enum Trait : uint16_t {
  /// It has no effect but its results, so it can be deleted or shared. For an operation with
  /// regions, that holds only if all that they contain is pure too.
  Pure = 1 << 0,
  /// It ends a block.
  Terminator = 1 << 1,
  /// One of its regions runs, once. Any other operation's regions may run many times.
  Branches = 1 << 2,
  /// It runs the function that its `callee` attribute names. The arguments are its first operands.
  CallLike = 1 << 3,
  /// Its operands and results are tensors.
  OnTensors = 1 << 4,
  /// Its result is static if its operands are static scalars.
  KeepsStatic = 1 << 5,
  /// As a builtin, it takes a string first, which becomes its `path` attribute.
  TakesPath = 1 << 6,
  /// As a builtin, it takes `axis=`, which becomes its last operand; and `keepdims=`.
  TakesAxis = 1 << 7,
  TakesKeepDims = 1 << 8,
  /// A program may give it structs, and it then works on each field. Chapter 3 sees to that.
  OnFields = 1 << 9,
  /// The last bit of its result may differ between engines.
  Inexact = 1 << 10,
  /// Though pure, it makes a new thing each time, so two are never shared.
  Allocates = 1 << 11,
};

/// How many operands or results an operation may have.
struct Arity {
  constexpr Arity(unsigned count) : min(count), max(count) {}
  constexpr Arity(unsigned min, unsigned max) : min(min), max(max) {}
  constexpr bool allows(size_t count) const { return min <= count && count <= max; }
  constexpr bool isExactly(unsigned count) const { return min == count && max == count; }

  unsigned min;
  unsigned max;
};

constexpr Arity atLeast(unsigned count) { return {count, ~0U}; }

/// The text after an operation's name, for one that does not use the default form.
struct OpSyntax {
  void (*print)(Printer &, Operation &);
  void (*read)(Reader &, OperationState &) = nullptr;
};

/// What an element-wise operation does to one element. Chapter 5 puts the same operation to work
/// inside loops, on one number at a time.
struct ElementRule {
  double (*compute)(const double *operands) = nullptr;
  /// MLIR's name for it there. Empty if chapter 5 builds it from others.
  StringRef loopName;
  /// For chapter 6: an instruction or an intrinsic of LLVM's, or a function of the C library.
  StringRef machineName;
};

struct OpDefinition {
  StringRef name;
  Arity operands = 0;
  Arity results = 1;
  unsigned traits = 0;
  /// Checks what the fields above cannot say. Throws a ProgramError.
  void (*verify)(Operation &) = nullptr;
  const OpSyntax *syntax = nullptr;
  unsigned regions = 0;
  StringRef betweenRegions; // Such as "else".

  // The rest is for the operations that programs are written in.

  /// The name by which a program calls it, if any.
  StringRef builtin;
  /// For the REPL: a call of it, a colon, and what that gives.
  StringRef help;
  /// Whether the type rule reads the value of this operand, which then has to be static.
  bool (*needsStatic)(Operation &, unsigned operand) = nullptr;
  /// If the operand decides a size, how a message names it. Unless it is static, that size is `?`.
  const char *(*getSizeRole)(Operation &, unsigned operand) = nullptr;
  /// The type of its result. Throws a ProgramError if the operands do not fit.
  Type (*inferType)(const TypeQuery &) = nullptr;
  // Its meaning is one of these three: for one element, for a whole tensor, or anything else.
  ElementRule element;
  RuntimeValue (*evaluate)(const Evaluation &) = nullptr;
  void (*run)(Execution &) = nullptr;

  /// A name for a value that it defines, to print in place of a number. It may give none.
  std::string (*suggestName)(Value) = nullptr;
};

/// What one chapter knows about each kind of operation: how to lower it, say.
template <typename Row> using OpTable = DenseMap<const OpDefinition *, Row>;

} // namespace toy
