// Goes by names alone, so every overload of a function comes along.
#include "ch6/repl/Session.h"

namespace toy {

namespace {

class Reach {
public:
  explicit Reach(const DefinitionTable &definitions) : definitions(definitions) {}

  void reachFunction(StringRef name) { reach(name, &ast::File::functions, functions); }
  void reachStruct(StringRef name) { reach(name, &ast::File::structs, structs); }
  void reachConstant(StringRef name) { reach(name, &ast::File::constants, constants); }

  void visit(const ast::VarDecl &constant) {
    ast::walk(*constant.initializer, [&](const ast::Expr &expr) { visit(expr); });
  }

  void visit(const ast::Expr &expr) {
    if (const auto *call = dyn_cast<ast::CallExpr>(&expr))
      reachFunction(call->callee);
    else if (const auto *use = dyn_cast<ast::VariableExpr>(&expr))
      reachConstant(use->name);
  }

  void visit(const ast::FunctionDecl &function) {
    for (const ast::VarDecl &parameter : function.parameters)
      reachStruct(parameter.structName);
    visit(*function.body);
  }

  void visit(const ast::Stmt &body) {
    ast::walk(body, [&](const ast::Stmt &stmt) {
      if (const auto *declaration = dyn_cast<ast::DeclarationStmt>(&stmt))
        reachStruct(declaration->variable.structName);
    });
    ast::walkExpressions(body, [&](const ast::Expr &expr) { visit(expr); });
  }

  void visit(const ast::StructDecl &decl) {
    for (const ast::VarDecl &field : decl.fields)
      reachStruct(field.structName);
    for (const ast::FunctionDecl &destructor : decl.destructors)
      visit(destructor);
  }

  void visit(const StoredValue &value) {
    reachStruct(value.structName);
    for (const StoredValue &field : value.fields)
      visit(field);
  }

  /// In the order of their definitions, which is the one that errors about clashes go by.
  ast::File getReached() const {
    ast::File file;
    for (const Definitions *named : llvm::make_second_range(functions))
      llvm::append_range(file.functions, named->functions);
    for (const Definitions *named : llvm::make_second_range(structs))
      llvm::append_range(file.structs, named->structs);
    for (const Definitions *named : llvm::make_second_range(constants))
      llvm::append_range(file.constants, named->constants);
    return file;
  }

private:
  using ByAge = std::map<size_t, const Definitions *>;

  void reach(StringRef name, auto ast::File::*list, ByAge &reached) {
    auto found = definitions.find(name);
    if (found != definitions.end() && reached.emplace(found->second.age, &found->second).second)
      for (const auto &decl : found->second.*list)
        visit(*decl);
  }

  const DefinitionTable &definitions;
  ByAge functions;
  ByAge structs;
  ByAge constants;
};

} // namespace

ast::File gatherReached(const ast::File &roots, const DefinitionTable &definitions) {
  Reach reach(definitions);
  for (const auto &function : roots.functions)
    reach.reachFunction(function->name);
  for (const auto &decl : roots.structs)
    reach.reachStruct(decl->name);
  for (const auto &constant : roots.constants)
    reach.reachConstant(constant->name);
  return reach.getReached();
}

ast::File gatherReached(const ast::Stmt *statement, ArrayRef<Variable> variables,
                        const DefinitionTable &definitions) {
  Reach reach(definitions);
  if (statement)
    reach.visit(*statement);
  for (const Variable &variable : variables)
    reach.visit(*variable);
  return reach.getReached();
}

} // namespace toy
