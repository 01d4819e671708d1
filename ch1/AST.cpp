// Walks over the syntax tree, and questions that syntax alone can answer.
#include "ch1/AST.h"

#include <array>

namespace toy::ast {

StringRef getSpelling(Target target) {
  constexpr auto Spellings =
      std::to_array<StringLiteral>({"", "host", "device", "host device", "kernel"});
  return Spellings[size_t(target)];
}

std::vector<const FunctionDecl *> getAllFunctions(const File &file) {
  std::vector<const FunctionDecl *> functions;
  functions.reserve(file.functions.size());
  for (const auto &function : file.functions)
    functions.push_back(function.get());
  for (const auto &decl : file.structs)
    for (const FunctionDecl &destructor : decl->destructors)
      functions.push_back(&destructor);
  return functions;
}

ArrayRef<VarDecl> getDeclared(const Stmt &stmt) {
  if (const auto *unpacking = dyn_cast<UnpackStmt>(&stmt))
    return unpacking->variables;
  const auto *declaration = dyn_cast<DeclarationStmt>(&stmt);
  return declaration ? ArrayRef(declaration->variable) : ArrayRef<VarDecl>();
}

ArrayRef<ExprPtr> getPlaces(const Stmt &stmt) {
  if (const auto *unpacking = dyn_cast<UnpackStmt>(&stmt))
    return unpacking->places;
  const auto *assignment = dyn_cast<AssignStmt>(&stmt);
  return assignment ? ArrayRef(assignment->place) : ArrayRef<ExprPtr>();
}

const VariableExpr *getPlaceRoot(const Expr &expr) {
  if (isa<FieldExpr, IndexExpr>(expr))
    return getPlaceRoot(*expr.children.front());
  return dyn_cast<VariableExpr>(&expr);
}

const Expr *findKeyword(const CallExpr &call, StringRef name) {
  for (const ExprPtr &argument : call.getArguments())
    if (const auto *keyword = dyn_cast<KeywordExpr>(argument.get());
        keyword && keyword->name == name)
      return &keyword->getValue();
  return nullptr;
}

/// Any loop is taken to be able to end, so what it holds does not count.
template <typename... Ends> static bool alwaysEndsIn(const Stmt &stmt) {
  if (const auto *block = dyn_cast<BlockStmt>(&stmt))
    return llvm::any_of(block->statements,
                        [](const StmtPtr &s) { return alwaysEndsIn<Ends...>(*s); });
  if (const auto *branch = dyn_cast<IfStmt>(&stmt))
    return branch->elseBlock && alwaysEndsIn<Ends...>(*branch->thenBlock) &&
           alwaysEndsIn<Ends...>(*branch->elseBlock);
  return isa<Ends...>(stmt);
}

bool alwaysReturns(const Stmt &stmt) { return alwaysEndsIn<ReturnStmt>(stmt); }

bool alwaysLeaves(const Stmt &stmt) { return alwaysEndsIn<ReturnStmt, JumpStmt>(stmt); }

void walk(const Expr &expr, function_ref<void(const Expr &)> visit) {
  visit(expr);
  for (const ExprPtr &child : expr.children)
    walk(*child, visit);
}

void walk(const Stmt &stmt, function_ref<void(const Stmt &)> visit) {
  visit(stmt);
  if (const auto *block = dyn_cast<BlockStmt>(&stmt)) {
    for (const StmtPtr &child : block->statements)
      walk(*child, visit);
  } else if (const auto *branch = dyn_cast<IfStmt>(&stmt)) {
    walk(*branch->thenBlock, visit);
    if (branch->elseBlock)
      walk(*branch->elseBlock, visit);
  } else if (const auto *forLoop = dyn_cast<ForStmt>(&stmt)) {
    walk(*forLoop->body, visit);
  } else if (const auto *whileLoop = dyn_cast<WhileStmt>(&stmt)) {
    walk(*whileLoop->body, visit);
  }
}

void walkExpressions(const Stmt &root, function_ref<void(const Expr &)> visit) {
  walk(root, [&](const Stmt &stmt) {
    for (const Expr *expr : getExpressions(stmt))
      walk(*expr, visit);
  });
}

SmallVector<const Expr *, 2> getExpressions(const Stmt &stmt) {
  SmallVector<const Expr *, 2> expressions;
  for (const ExprPtr &place : getPlaces(stmt))
    expressions.push_back(place.get());
  if (const auto *declaration = dyn_cast<DeclarationStmt>(&stmt))
    expressions = {declaration->variable.initializer.get()};
  else if (const auto *assignment = dyn_cast<AssignStmt>(&stmt))
    expressions.push_back(assignment->value.get());
  else if (const auto *unpacking = dyn_cast<UnpackStmt>(&stmt))
    expressions.push_back(unpacking->value.get());
  else if (const auto *branch = dyn_cast<IfStmt>(&stmt))
    expressions = {branch->condition.get()};
  else if (const auto *forLoop = dyn_cast<ForStmt>(&stmt))
    expressions = {forLoop->lower.get(), forLoop->upper.get(), forLoop->step.get()};
  else if (const auto *whileLoop = dyn_cast<WhileStmt>(&stmt))
    expressions = {whileLoop->condition.get()};
  else if (const auto *exit = dyn_cast<ReturnStmt>(&stmt))
    expressions = {exit->value.get()};
  else if (const auto *plain = dyn_cast<ExprStmt>(&stmt))
    expressions = {plain->expr.get()};
  llvm::erase(expressions, nullptr);
  return expressions;
}

/// Appends the numbers in `expr`, if it is a literal of exactly this shape.
static bool collectNumbers(const Expr &expr, ArrayRef<int64_t> shape, std::vector<double> &out) {
  if (!shape.empty())
    return isa<TensorLiteral>(expr) && std::ssize(expr.children) == shape.front() &&
           llvm::all_of(expr.children, [&](const ExprPtr &element) {
             return collectNumbers(*element, shape.drop_front(), out);
           });
  const auto *unary = dyn_cast<UnaryExpr>(&expr);
  bool isNegated = unary && unary->op == TokenKind::Minus;
  const auto *number = dyn_cast<NumberExpr>(isNegated ? &unary->getOperand() : &expr);
  if (number)
    out.push_back(isNegated ? -number->value : number->value);
  return number != nullptr;
}

std::optional<NumericLiteral> getNumericLiteral(const Expr &expr) {
  NumericLiteral literal;
  for (const Expr *first = &expr; isa<TensorLiteral>(first); first = first->children[0].get())
    literal.shape.push_back(int64_t(first->children.size()));
  if (!collectNumbers(expr, literal.shape, literal.elements))
    return std::nullopt;
  return literal;
}

} // namespace toy::ast
