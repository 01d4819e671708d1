// Emits the IR of a checked file. A variable is no place in memory here: it is the name of
// whichever SSA value was last assigned to it.
#pragma once

#include "ch2/dialect/Subscripts.h"
#include "ch2/frontend/Frontend.h"
#include "ch2/ir/Builder.h"

namespace toy {

class IRGen {
public:
  using Variables = ArrayRef<const ast::VarDecl *>;

  IRGen(Frontend &frontend, Module &module)
      : frontend(frontend), builder(frontend.context), module(module) {}

  /// Fails only if a file that `load` must take a shape from cannot be read.
  LogicalResult emitFile();

  // What later chapters use.
  void emit(const ast::Stmt &stmt);
  /// Null for a call that returns nothing.
  Value emit(const ast::Expr &expr);
  /// Like emit, but a `{...}` becomes a struct of this kind.
  Value emitAs(const ast::Expr &expr, Kind kind);
  Value emitCall(const ast::FunctionDecl &callee, ArrayRef<Value> arguments);
  Value create(Location loc, const OpDefinition &definition, ArrayRef<Value> operands,
               AttributeList attributes = {});
  Value createNumber(Location loc, double number);
  Values read(Variables variables) const;
  void bind(Variables variables, ArrayRef<Value> newValues);
  Function getFunction(const ast::FunctionDecl &decl) const { return functions.lookup(&decl); }

  Frontend &frontend;
  Builder builder;

private:
  // IRGenStatements.cpp
  void declareFunction(const ast::FunctionDecl &decl);
  void emitBody(const ast::FunctionDecl &decl);
  void emitBracedBody(const ast::BlockStmt &body);
  void emitDeclaration(const ast::VarDecl &variable);
  void emitReturn(const ast::ReturnStmt &exit);
  void emitJump(const ast::JumpStmt &jump);
  void emitIf(const ast::IfStmt &branch);
  void emitFor(const ast::ForStmt &loop);
  Values emitRange(const ast::ForStmt &loop);
  Values countTurns(Location loc, ArrayRef<Value> range);
  Value takeSteps(Location loc, ArrayRef<Value> range, Block &body);
  void emitWhile(const ast::WhileStmt &loop);
  void emitLoopBody(Block &block, const ast::Stmt &loop, const ast::BlockStmt &body);
  void emitRegion(Block &block, const ast::BlockStmt *body, Variables yielded);
  void emitDestructions(size_t firstLocal, const ast::VarDecl *moved = nullptr);
  bool hasJumped() const;
  Variables getAssigned(const ast::Stmt &stmt) const;
  SmallVector<Type> getTypesOf(Variables variables);

  // IRGenExpressions.cpp
  Values emitAll(ArrayRef<ast::ExprPtr> exprs);
  Value emitShortCircuit(const ast::BinaryExpr &binary);
  Value emitCall(const ast::CallExpr &call);
  Value emitBuiltin(const ast::CallExpr &call, const OpDefinition &builtin);
  Value emitAlongAxis(const ast::CallExpr &call, const OpDefinition &builtin);
  void emitPrint(const ast::CallExpr &call);
  Values emitShapeOfFile(const ast::StringExpr &path);

  // IRGenPlaces.cpp
  /// One `.field` or `[...]` on the way from a variable to a place, with what it applies to.
  struct PathStep {
    const ast::Expr *expr;
    Value base;
    SubscriptList list;
  };
  SmallVector<PathStep, 2> emitPath(const ast::Expr &expr);
  void emitSubscripts(const ast::IndexExpr &index, PathStep &step);
  void emitSubscript(const ast::Expr &subscript, int64_t position, PathStep &step);
  Value emitRead(const PathStep &step);
  Value emitWrite(const PathStep &step, Value value);
  void emitAssignment(const ast::AssignStmt &assignment);
  void emitUnpacking(const ast::UnpackStmt &unpacking);
  void emitSubscriptsAhead(const ast::Expr &place);
  void assign(const ast::Expr &place, ArrayRef<PathStep> path, Value value, Location loc);

  Module &module;
  DenseMap<const ast::FunctionDecl *, Function> functions;
  DenseMap<const ast::VarDecl *, Value> values;
  std::vector<const ast::VarDecl *> structLocals; // Those in scope, in order of declaration.
  const ast::Stmt *innermostLoop = nullptr;
  size_t firstLocalOfLoop = 0;
  DenseSet<Value> mayBeStatic;
  DenseMap<const ast::Expr *, Value> emittedAhead;
};

/// The operation for `+`, `+=` and so on.
const OpDefinition &getOperatorOp(TokenKind op);

} // namespace toy
