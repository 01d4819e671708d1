// Makes sure that each owned struct has exactly one owner, so that it is destroyed exactly once.
// The rules are about where an expression stands, so no flow analysis is needed.
#include "ch3/Structs.h"

namespace toy {
namespace {

using namespace ast;

/// What the surrounding code does with the value of an expression.
enum class Use : uint8_t {
  Lend,       // Looks at it: an argument, or the struct in `s.field`.
  Initialize, // Becomes its owner: a variable, or a field in a declaration's `{...}`.
  Return,
  Other,
};

class OwnershipChecker {
public:
  explicit OwnershipChecker(Frontend &frontend) : frontend(frontend) {}

  void check(const Stmt &stmt) {
    const auto *declaration = dyn_cast<DeclarationStmt>(&stmt);
    if (const auto *assignment = dyn_cast<AssignStmt>(&stmt))
      return checkAssignment(*assignment);
    if (declaration && !declaration->variable.structName.empty())
      return checkInitializer(*declaration->variable.initializer);
    Use use = isa<ReturnStmt>(stmt) ? Use::Return : Use::Other;
    for (const Expr *expr : getExpressions(stmt))
      check(*expr, declaration ? Use::Initialize : use);
  }

private:
  void checkInitializer(const Expr &expr) {
    if (!isa<StructLiteral>(expr))
      return check(expr, Use::Initialize);
    for (const ExprPtr &field : expr.children)
      checkInitializer(*field);
  }

  void check(const Expr &expr, Use use) {
    if (Kind kind = frontend.getKind(expr); isOwned(kind))
      if (const char *problem = findProblem(expr, use))
        report(expr.loc, kind, problem);
    for (const ExprPtr &child : expr.children)
      check(*child, isa<CallExpr, FieldExpr>(expr) ? Use::Lend : Use::Other);
  }

  const char *findProblem(const Expr &expr, Use use) const {
    if (isa<CallExpr>(expr))
      return use == Use::Initialize || use == Use::Return
                 ? nullptr
                 : "so a call that returns one must initialise a declared variable or field, or be "
                   "returned";
    if (use == Use::Lend)
      return nullptr;
    if (use != Use::Return)
      return "and cannot be copied";
    if (isa<FieldExpr>(expr))
      return "so a field that holds one cannot be returned";
    return isLent(cast<VariableExpr>(expr)) ? "and is only lent here, so it cannot be returned"
                                            : nullptr;
  }

  void checkAssignment(const AssignStmt &assignment) {
    const VariableExpr &root = *getPlaceRoot(*assignment.place);
    if (Kind kind = frontend.getKind(*assignment.place); isOwned(kind))
      return report(assignment.loc, kind, "and cannot be assigned as a whole");
    if (Kind kind = frontend.getKind(root); isOwned(kind) && isLent(root))
      report(assignment.loc, kind, "and '" + root.name + "' is only lent here, so it is read-only");
    check(*assignment.place, Use::Other);
    check(*assignment.value, Use::Other);
  }

  /// Parameters, `self` among them, are lent.
  bool isLent(const VariableExpr &use) const {
    return !frontend.bindings.variables.lookup(&use)->initializer;
  }

  void report(Location loc, Kind kind, const Twine &problem) {
    frontend.diagnostics.error(loc, describe(kind) + " is owned, " + problem);
  }

  Frontend &frontend;
};

} // namespace

void Structs::checkOwnership(Frontend &frontend, const Stmt &body) {
  OwnershipChecker checker(frontend);
  walk(body, [&](const Stmt &stmt) { checker.check(stmt); });
}

} // namespace toy
