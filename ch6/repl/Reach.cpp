// Goes by names alone, so every overload of a function comes along.
#include "ch6/repl/Session.h"

#include "llvm/ADT/StringSet.h"

namespace toy {

namespace {

class Reach {
public:
  explicit Reach(const ast::File &definitions) : definitions(definitions) {}

  void reachFunction(StringRef name) { reach(name, definitions.functions, functions); }
  void reachStruct(StringRef name) { reach(name, definitions.structs, structs); }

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
    ast::walkExpressions(body, [&](const ast::Expr &expr) {
      if (const auto *call = dyn_cast<ast::CallExpr>(&expr))
        reachFunction(call->callee);
    });
  }

  void visit(const ast::StructDecl &decl) {
    for (const ast::VarDecl &field : decl.fields)
      reachStruct(field.structName);
    for (const ast::FunctionDecl &destructor : decl.destructors)
      visit(destructor);
  }

  /// In the order of their definitions, which is the one that errors about clashes go by.
  ast::File getReached() const {
    ast::File file = definitions;
    llvm::erase_if(file.functions, [&](auto &decl) { return !functions.contains(decl->name); });
    llvm::erase_if(file.structs, [&](auto &decl) { return !structs.contains(decl->name); });
    return file;
  }

private:
  void reach(StringRef name, const auto &candidates, llvm::StringSet<> &reached) {
    if (reached.insert(name).second)
      for (const auto &decl : candidates)
        if (decl->name == name)
          visit(*decl);
  }

  const ast::File &definitions;
  llvm::StringSet<> functions;
  llvm::StringSet<> structs;
};

} // namespace

ast::File gatherReached(const ast::File &roots, const ast::File &definitions) {
  Reach reach(definitions);
  for (const auto &function : roots.functions)
    reach.reachFunction(function->name);
  for (const auto &decl : roots.structs)
    reach.reachStruct(decl->name);
  return reach.getReached();
}

ast::File gatherReached(const ast::Stmt *statement, ArrayRef<StringRef> structs,
                        const ast::File &definitions) {
  Reach reach(definitions);
  if (statement)
    reach.visit(*statement);
  for (StringRef name : structs)
    reach.reachStruct(name);
  return reach.getReached();
}

} // namespace toy
