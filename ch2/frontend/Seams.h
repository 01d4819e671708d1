// The places where later chapters join the front end. This chapter calls through them, and knows
// nothing of what is on the other side.
#pragma once

#include "ch2/frontend/Frontend.h"

namespace toy {

class IRGen;

/// Filled by chapter 3.
class StructSeam {
public:
  virtual ~StructSeam() = default;

  virtual void declareStructs(Frontend &frontend) = 0;

  // The kinds of `Point p`, `{a, b}` and `p.x`. They are unknown where a check below would fail.
  virtual Kind getDeclaredKind(StringRef structName) = 0;
  virtual Kind getBareKind(Frontend &frontend, ArrayRef<Kind> fields) = 0;
  virtual Kind getFieldKind(Frontend &frontend, const ast::FieldExpr &field) = 0;

  virtual Kind getPartKind(Frontend &frontend, Kind whole, size_t part) = 0;
  /// `first`, with the field names of `second` where it has none.
  virtual Kind mergeNames(Frontend &frontend, Kind first, Kind second) = 0;

  virtual void checkUnpacking(Frontend &frontend, const ast::UnpackStmt &unpacking) = 0;
  virtual void checkStructName(Frontend &frontend, const ast::VarDecl &variable) = 0;
  virtual void checkField(Frontend &frontend, const ast::FieldExpr &field) = 0;
  /// Checks that `value` can start a variable that is declared as a struct.
  virtual void checkInitializer(Frontend &frontend, const ast::Expr &value, Kind declared) = 0;
  /// Why two structs of one layout do not mix after all, or nothing.
  virtual std::string findMisplacedField(Frontend &frontend, Kind first, Kind second) = 0;
  virtual void checkOwnership(Frontend &frontend, const ast::Stmt &body) = 0;

  virtual Value emitLiteral(IRGen &gen, const ast::StructLiteral &literal, Kind kind) = 0;
  virtual Value emitGetField(IRGen &gen, Value base, const ast::FieldExpr &field) = 0;
  virtual Value emitSetField(IRGen &gen, Value base, const ast::FieldExpr &field, Value value) = 0;
  virtual Values emitParts(IRGen &gen, Value whole) = 0;
  /// For an operation of which some operand is a struct.
  virtual Value emitOnFields(IRGen &gen, const OpDefinition &definition,
                             ArrayRef<Value> operands) = 0;
  /// Runs as a variable that holds a struct leaves its scope.
  virtual void emitDestruction(IRGen &gen, Value value, Kind kind) = 0;
};

/// Filled by chapter 4. Each of these takes a `grad(f)(...)` whose `f` has been found.
class GradientSeam {
public:
  virtual ~GradientSeam() = default;

  virtual Kind getKind(Frontend &frontend, const ast::CallExpr &call) = 0;
  /// Runs once it has been checked as a plain call.
  virtual void check(Frontend &frontend, const ast::CallExpr &call) = 0;
  virtual Value emit(IRGen &gen, const ast::CallExpr &call, ArrayRef<Value> arguments) = 0;
};

/// Filled by chapter 7.
class TargetSeam {
public:
  virtual ~TargetSeam() = default;

  /// Whether two functions may share a name.
  virtual bool canOverload(const ast::FunctionDecl &first, const ast::FunctionDecl &second) = 0;
  /// Which of the functions of its name a call means. Null after an error. A call that stands
  /// in no function has no caller.
  virtual const ast::FunctionDecl *chooseOverload(Frontend &frontend,
                                                  const ast::FunctionDecl *caller,
                                                  const ast::CallExpr &call,
                                                  ArrayRef<const ast::FunctionDecl *> named) = 0;
  /// Runs once the kinds are known.
  virtual void checkFunctions(Frontend &frontend) = 0;
  virtual void checkBody(Frontend &frontend, const ast::Stmt &body,
                         const ast::FunctionDecl *function) = 0;

  /// Runs once every function is declared, and before any call is emitted.
  virtual void markTargets(IRGen &gen) = 0;
  virtual Value emitLaunch(IRGen &gen, const ast::CallExpr &launch) = 0;
};

} // namespace toy
