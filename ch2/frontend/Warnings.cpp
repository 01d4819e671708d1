// Warns of code that is legal, but whose work is lost.
#include "ch2/dialect/Ops.h"
#include "ch2/frontend/Frontend.h"

namespace toy {

using namespace ast;

/// In the REPL, the function may not have been defined yet.
static bool isCallOfFunction(const Expr &expr, const Bindings &bindings) {
  const auto *call = dyn_cast<CallExpr>(&expr);
  return call && !bindings.builtins.contains(call);
}

static void warnIfUnused(Frontend &frontend, const Expr &expr) {
  bool hasEffect = frontend.getKind(expr).isNothing();
  walk(expr, [&](const Expr &part) { hasEffect |= isCallOfFunction(part, frontend.bindings); });
  if (!hasEffect)
    frontend.diagnostics.warn(
        expr.loc,
        Twine("this statement has no effect") +
            (getOperation(expr, frontend.bindings) == &ops::Eq ? "; to assign, write '='" : ""));
}

namespace {
/// Follows the parameters through a function, in the order of its text.
class ParameterWatcher {
public:
  explicit ParameterWatcher(const Bindings &bindings) : bindings(bindings) {}

  void visit(const Stmt &stmt);

  /// For each variable, its latest assignment, if nothing has read it since.
  DenseMap<const VarDecl *, Location> unread;

private:
  void read(const Expr &expr, const VarDecl *updated);

  const Bindings &bindings;
  const char *endOfLoop = nullptr; // Of the outermost one met so far.
  DenseSet<const VarDecl *> readInLoop;
};
} // namespace

void ParameterWatcher::visit(const Stmt &stmt) {
  if (!endOfLoop || stmt.loc.getPointer() > endOfLoop) {
    readInLoop.clear();
    endOfLoop = nullptr;
    if (isa<ForStmt, WhileStmt>(stmt))
      endOfLoop = (isa<ForStmt>(stmt) ? cast<ForStmt>(stmt).body : cast<WhileStmt>(stmt).body)
                      ->endLoc.getPointer();
  }
  ArrayRef<ExprPtr> places = getPlaces(stmt);
  auto getRoot = [&](const ExprPtr &place) {
    return bindings.variables.lookup(getPlaceRoot(*place));
  };
  for (const Expr *expr : getExpressions(stmt))
    read(*expr, places.size() == 1 ? getRoot(places.front()) : nullptr);
  // The next turn of a loop reads what this one has written.
  for (const ExprPtr &place : places)
    if (!readInLoop.contains(getRoot(place)))
      unread[getRoot(place)] = stmt.loc;
}

/// What only goes back into the same variable does not count.
void ParameterWatcher::read(const Expr &expr, const VarDecl *updated) {
  const VarDecl *variable = bindings.variables.lookup(dyn_cast<VariableExpr>(&expr));
  if (variable && variable != updated) {
    unread.erase(variable);
    if (endOfLoop)
      readInLoop.insert(variable);
  }
  for (const ExprPtr &child : expr.children)
    read(*child, isCallOfFunction(expr, bindings) ? nullptr : updated);
}

void warnOfLostWork(Frontend &frontend, const FunctionDecl &function) {
  ParameterWatcher watcher(frontend.bindings);
  walk(*function.body, [&](const Stmt &stmt) {
    watcher.visit(stmt);
    if (const auto *plain = dyn_cast<ExprStmt>(&stmt))
      warnIfUnused(frontend, *plain->expr);
  });
  for (const VarDecl &parameter : function.parameters)
    if (Location loc = watcher.unread.lookup(&parameter); loc.isValid())
      frontend.diagnostics.warn(loc, "nothing reads '" + parameter.name +
                                         "' after this; a parameter is a copy, so return it if the "
                                         "caller is to see the change");
}

} // namespace toy
