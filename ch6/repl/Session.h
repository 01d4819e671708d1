// All that the REPL remembers: syntax trees and values, and never any IR or machine code. A copy
// shares both with the original, so it is cheap to change a copy and then keep it or drop it.
#pragma once

#include "ch1/AST.h"
#include "ch2/frontend/Frontend.h"
#include "ch6/runtime/Exports.h"

namespace toy {

/// A tensor or a struct, between two inputs. Its buffers are never written to again.
struct StoredValue {
  bool isStruct() const { return !fields.empty(); }
  const double *getElements() const { return shape.empty() ? &slot.scalar : slot.buffer; }
  void collectBuffers(std::vector<void *> &buffers) const;

  StringRef name; // Of the variable or the field, if it has one.
  Location loc;   // Of a variable's declaration.

  Shape shape;
  runtime::Slot slot{};

  std::vector<StoredValue> fields;
  StringRef structName; // Empty for a bare `{...}`.
  bool isOwned = false;
};

using Variable = std::shared_ptr<const StoredValue>;

class Session {
public:
  /// Null if there is none.
  Variable findVariable(StringRef name) const;
  /// Makes it the last declared. Returns the one that it replaces, or null.
  Variable declare(Variable variable);
  void assign(Variable variable);

  /// Adds functions and structs in place of those that they clash with. It checks only that no
  /// variable loses its struct.
  LogicalResult define(const ast::File &file, TargetSeam *targets, Diagnostics &diagnostics);

  ReplInput describeNames() const;

  std::vector<Variable> variables; // In the order of their declarations.
  ast::File definitions;
};

} // namespace toy
