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
    if (ArrayRef<ExprPtr> places = getPlaces(stmt); !places.empty()) {
      if (llvm::all_of(places, [&](const ExprPtr &place) { return checkPlace(*place, stmt.loc); }))
        check(*getExpressions(stmt).back(), Use::Other);
      return;
    }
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
    // Arithmetic copies its operands, so the fault is found in them.
    bool isArithmetic = getOperation(expr, frontend.bindings) != nullptr;
    if (Kind kind = frontend.getKind(expr); isOwned(kind) && !isArithmetic)
      if (const char *problem = findProblem(expr, use))
        report(expr.loc, kind, problem);
    for (const ExprPtr &child : expr.children)
      check(*child, isa<CallExpr, FieldExpr>(expr) && !isArithmetic ? Use::Lend : Use::Other);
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

  /// Gives whether the value that goes there is worth checking too.
  bool checkPlace(const Expr &place, Location loc) {
    const VariableExpr &root = *getPlaceRoot(place);
    if (Kind kind = frontend.getKind(place); isOwned(kind)) {
      report(loc, kind, "and cannot be assigned as a whole");
      return false;
    }
    if (Kind kind = frontend.getKind(root); isOwned(kind) && isLent(root))
      report(loc, kind, "and '" + root.name + "' is only lent here, so it is read-only");
    check(place, Use::Other);
    return true;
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
