// Works out the kind of an expression, a variable, or a function's result, on demand.
#include "ch2/frontend/Seams.h"

namespace toy {

std::string describe(Kind kind) {
  if (kind.decl)
    return ("struct '" + kind.decl->name + "'").str();
  if (kind.isStruct())
    return "a struct";
  return kind.isTensor() ? "a tensor" : "nothing";
}

Kind Frontend::getKind(const ast::Expr &expr) {
  if (const auto *use = dyn_cast<ast::VariableExpr>(&expr)) {
    const ast::VarDecl *variable = bindings.variables.lookup(use);
    return variable ? getKind(*variable) : Kind();
  }
  if (const auto *call = dyn_cast<ast::CallExpr>(&expr))
    return getCallKind(*call);
  if (const auto *field = dyn_cast<ast::FieldExpr>(&expr))
    return language.structs->getFieldKind(*this, *field);
  if (const auto *literal = dyn_cast<ast::StructLiteral>(&expr))
    return language.structs->getLiteralKind(*this, *literal);
  return isa<ast::StringExpr>(expr) ? Kind() : getTensorKind();
}

Kind Frontend::getCallKind(const ast::CallExpr &call) {
  if (const OpDefinition *builtin = bindings.builtins.lookup(&call))
    return builtin->results.isExactly(0) ? getNothingKind() : getTensorKind();
  const ast::FunctionDecl *callee = bindings.callees.lookup(&call);
  return callee ? getResultKind(*callee) : Kind();
}

Kind Frontend::getKind(const ast::VarDecl &variable) {
  if (auto known = variableKinds.find(&variable); known != variableKinds.end())
    return known->second;
  if (!variable.structName.empty())
    return language.structs->getDeclaredKind(variable.structName);
  if (!variable.initializer || !variable.shape.empty())
    return getTensorKind();

  Kind kind = getKind(*variable.initializer);
  if (kind.isNothing())
    kind = {};
  // While a search is under way, "unknown" may only mean "not yet".
  if (kind.isKnown() || searched.empty())
    variableKinds[&variable] = kind;
  return kind;
}

/// Skips each `return` whose kind hangs on a function that is still being searched. Gives nullopt
/// if that leaves none, and an unknown kind if two disagree.
std::optional<Kind> Frontend::findResultKind(const ast::FunctionDecl &function) {
  std::optional<Kind> result;
  bool hasReturn = false;
  ast::walk(*function.body, [&](const ast::Stmt &stmt) {
    const auto *exit = dyn_cast<ast::ReturnStmt>(&stmt);
    if (!exit)
      return;
    hasReturn = true;
    Kind kind = exit->value ? getKind(*exit->value) : getNothingKind();
    if (!kind.isKnown() || (exit->value && kind.isNothing()))
      return;
    if (result && result->type != kind.type)
      result = Kind();
    else if (!result || !result->decl)
      result = kind;
  });
  return hasReturn ? result : getNothingKind();
}

Kind Frontend::getResultKind(const ast::FunctionDecl &function) {
  if (auto known = resultKinds.find(&function); known != resultKinds.end())
    return known->second;
  bool isOutermost = searched.empty();
  if (!searched.insert(&function).second)
    return {};

  std::optional<Kind> result = findResultKind(function);
  if (isOutermost) {
    // A `return` that was skipped on the way may be the only one with field names.
    if (result && result->decl)
      for (const ast::FunctionDecl *other : searched)
        if (Kind kind = resultKinds.lookup(other); kind.isStruct() && !kind.decl)
          resultKinds.erase(other);
    searched.clear();
    // With no error to explain it, the function only ever returns what it gets from itself.
    if (!result)
      result = diagnostics.getErrorCount() == 0 ? getTensorKind() : Kind();
  }
  if (result)
    resultKinds[&function] = *result;
  return result.value_or(Kind());
}

} // namespace toy
