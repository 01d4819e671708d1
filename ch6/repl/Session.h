// All that the REPL remembers: syntax trees and values, and never any IR or machine code. Both
// are shared, so it is cheap to keep the old ones until an input has worked.
#pragma once

#include "ch1/AST.h"
#include "ch2/frontend/Frontend.h"
#include "ch2/frontend/Imports.h"
#include "ch6/Entry.h"

#include <map>

namespace toy {

/// A tensor or a struct, between two inputs.
struct StoredValue : Tensor {
  bool isStruct() const { return !fields.empty(); }

  StringRef name;    // Of the variable or the field, if it has one.
  Shape statedShape; // A `?` stays one from input to input.
  std::vector<StoredValue> fields;
  StringRef structName; // Empty for a bare `{...}`.
  bool isOwned = false;
  /// Of a variable. It keeps alive the statement that it is part of.
  std::shared_ptr<const ast::VarDecl> decl;
};

using Variable = std::shared_ptr<const StoredValue>;

/// The functions, the struct and the constants that have one name.
struct Definitions : ast::File {
  size_t age = 0; // Later ones have more.
};
using DefinitionTable = std::map<std::string, Definitions, std::less<>>;

class Session {
public:
  /// Null if there is none.
  Variable findVariable(StringRef name) const;
  /// Makes it the last declared. Returns the one that it replaces, or null.
  Variable declare(Variable variable);
  void assign(Variable variable);

  /// What is typed replaces what was typed before, but nothing that was imported. It checks only
  /// that no variable loses its struct.
  LogicalResult define(const ast::File &file, TargetSeam *targets, Diagnostics &diagnostics);

  /// What `define` would change, as it is now.
  DefinitionTable getNamesakes(const ast::File &file);

  std::vector<Variable> variables; // In the order of their declarations.
  DefinitionTable definitions;
  size_t definitionCount = 0;
  Importer importer;
};

// An input is compiled with only the definitions that it reaches. So it takes no longer as the
// session grows, and a definition that is unfinished or out of date troubles only its own callers.

/// Those of `definitions` that are in `roots`, or that these name, directly or through others.
ast::File gatherReached(const ast::File &roots, const DefinitionTable &definitions);

/// Those that a statement names, or that the structs in these variables do.
ast::File gatherReached(const ast::Stmt *statement, ArrayRef<Variable> variables,
                        const DefinitionTable &definitions);

// How the REPL shows a value.

/// `<2, 3>`, or `Point {x: <>, y: <2>}`.
std::string describeType(const StoredValue &value);

/// Exactly as `print` would. A struct is its tensors, one after another.
void printInFull(const StoredValue &value);

/// For a person: with its shape, in columns, and without the middle if it is large.
void printSummary(const StoredValue &value);

} // namespace toy
