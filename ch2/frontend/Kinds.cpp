// Works out the kind of an expression, a variable, or a function's result, on demand.
#include "ch2/dialect/Ops.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/frontend/Seams.h"

namespace toy {

std::string describe(Kind kind) {
  if (kind.decl)
    return ("struct '" + kind.decl->name + "'").str();
  if (kind.isStruct())
    return "a struct";
  return kind.isTensor() ? "a tensor" : "nothing";
}

const OpDefinition *getOperation(const ast::Expr &expr, const Bindings &bindings) {
  if (const auto *unary = dyn_cast<ast::UnaryExpr>(&expr))
    return unary->op == TokenKind::Minus ? &ops::Neg : &ops::Not;
  if (const auto *binary = dyn_cast<ast::BinaryExpr>(&expr))
    return binary->op == TokenKind::AndAnd || binary->op == TokenKind::OrOr
               ? nullptr
               : &getOperatorOp(binary->op);
  return bindings.builtins.lookup(dyn_cast<ast::CallExpr>(&expr));
}

ArrayRef<ast::ExprPtr> getFieldwiseOperands(const ast::Expr &expr, const Bindings &bindings) {
  const OpDefinition *op = getOperation(expr, bindings);
  if (!op || (op->traits & OnFields) == 0)
    return {};
  return op->element.compute ? ArrayRef(expr.children) : ArrayRef(expr.children).take_front();
}

/// While a search for a result is under way, "unknown" may only mean "not yet".
Kind Frontend::remember(const void *node, function_ref<Kind()> find) {
  if (auto known = kinds.find(node); known != kinds.end())
    return known->second;
  Kind kind = find();
  if (!searched.empty())
    provisional.push_back(node);
  return kinds[node] = kind;
}

Kind Frontend::getKind(const ast::Expr &expr) {
  if (const auto *use = dyn_cast<ast::VariableExpr>(&expr)) {
    const ast::VarDecl *variable = bindings.variables.lookup(use);
    return variable ? getKind(*variable) : Kind();
  }
  if (language.structs && !getFieldwiseOperands(expr, bindings).empty())
    return remember(&expr, [&] { return getKindOfArithmetic(expr); });
  if (const auto *call = dyn_cast<ast::CallExpr>(&expr))
    return getCallKind(*call);
  if (const auto *field = dyn_cast<ast::FieldExpr>(&expr))
    return language.structs->getFieldKind(*this, *field);
  if (isa<ast::StructLiteral>(expr))
    return remember(&expr, [&] {
      auto fields = llvm::map_to_vector(expr.children, [&](auto &part) { return getKind(*part); });
      return language.structs->getBareKind(*this, fields);
    });
  return isa<ast::StringExpr>(expr) ? Kind() : getTensorKind();
}

/// It is a struct if any operand is.
Kind Frontend::getKindOfArithmetic(const ast::Expr &expr) {
  Kind result = getTensorKind();
  for (const ast::ExprPtr &operand : getFieldwiseOperands(expr, bindings)) {
    Kind kind = getKind(*operand);
    if (result.isStruct())
      result = language.structs->mergeNames(*this, result, kind);
    else if (kind.isStruct() || !kind.isKnown())
      result = kind;
  }
  return result;
}

Kind Frontend::getCallKind(const ast::CallExpr &call) {
  if (const OpDefinition *builtin = bindings.builtins.lookup(&call))
    return builtin->results.isExactly(0) ? getNothingKind() : getTensorKind();
  const ast::FunctionDecl *callee = bindings.callees.lookup(&call);
  if (callee && call.isGradient())
    return remember(&call, [&] { return language.gradients->getKind(*this, call); });
  return callee ? getResultKind(*callee) : Kind();
}

Kind Frontend::getKind(const ast::VarDecl &variable) {
  if (!variable.structName.empty())
    return language.structs->getDeclaredKind(variable.structName);
  return remember(&variable, [&] { return findKind(variable); });
}

Kind Frontend::findKind(const ast::VarDecl &variable) {
  if (variable.whole)
    return language.structs->getPartKind(*this, getKind(*variable.whole), variable.part);
  if (!variable.initializer || !variable.shape.empty())
    return getTensorKind();
  Kind kind = getKind(*variable.initializer);
  return kind.isNothing() ? Kind() : kind;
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
    else
      result =
          result && kind.isStruct() ? language.structs->mergeNames(*this, *result, kind) : kind;
  });
  return hasReturn ? result : getNothingKind();
}

Kind Frontend::getResultKind(const ast::FunctionDecl &function) {
  if (auto known = resultKinds.find(&function); known != resultKinds.end())
    return known->second;
  bool isOutermost = searched.empty();
  if (!searched.insert(&function).second)
    return {};

  size_t settled = resultKinds.size();
  std::optional<Kind> result = findResultKind(function);
  if (isOutermost) {
    // A `return` that was skipped on the way may be the only one with field names.
    if (result && result->decl)
      for (const ast::FunctionDecl *other : searched)
        if (Kind kind = resultKinds.lookup(other); kind.isStruct() && !kind.decl)
          resultKinds.erase(other);
    searched.clear();
    for (const void *node : std::exchange(provisional, {}))
      kinds.erase(node);
    // What it hangs on may have been skipped for a function that is known by now.
    if (!result && resultKinds.size() > settled)
      return getResultKind(function);
    // With no error to explain it, the function only ever returns what it gets from itself.
    if (!result)
      result = diagnostics.getErrorCount() == 0 ? getTensorKind() : Kind();
  }
  if (result)
    resultKinds[&function] = *result;
  return result.value_or(Kind());
}

} // namespace toy
