// An OpDefinition says what all operations of one kind have in common, such as every `toy.add`.
#pragma once

#include "common/LLVM.h"

namespace toy {

class Operation;
struct OperationState;
class Printer;
class Reader;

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

struct OpDefinition {
  StringLiteral name;
  Arity operands = 0;
  Arity results = 1;
  unsigned traits = 0;
  /// Checks what the fields above cannot say. Throws a ProgramError.
  void (*verify)(Operation &) = nullptr;
  const OpSyntax *syntax = nullptr;
  unsigned regions = 0;
  StringLiteral betweenRegions = ""; // Such as "else".
};

/// What one chapter knows about each kind of operation: how to run it, or to lower it.
template <typename Row> using OpTable = DenseMap<const OpDefinition *, Row>;

} // namespace toy
