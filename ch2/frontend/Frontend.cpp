// Runs the front end's checks in order, and refuses what this chapter's language lacks.
#include "ch2/frontend/Frontend.h"

#include "ch2/frontend/Seams.h"
#include "common/Diagnostics.h"

namespace toy {

LogicalResult Frontend::check() {
  if (failed(refuseLaterFeatures(*this)))
    return failure();
  if (language.structs)
    language.structs->declareStructs(*this);
  for (const auto &constant : file.constants)
    kinds[constant.get()] = getTensorKind();
  resolveNames(*this);
  evaluateConstants(*this);
  checkKinds(*this);
  if (language.targets)
    language.targets->checkFunctions(*this);
  // Ownership is a question about well-formed code.
  if (language.structs && succeeded(diagnostics.getResult()))
    for (const ast::FunctionDecl *function : ast::getAllFunctions(file))
      language.structs->checkOwnership(*this, *function->body);
  return diagnostics.getResult();
}

namespace {

/// Finds the first place that needs each seam.
struct FeatureUses {
  static void keepFirst(Location &first, Location loc) {
    if (!first.isValid() || loc.getPointer() < first.getPointer())
      first = loc;
  }

  void visit(const ast::VarDecl &variable) {
    if (!variable.structName.empty())
      keepFirst(structs, variable.loc);
  }

  void visit(const ast::Expr &expr) {
    if (isa<ast::FieldExpr, ast::StructLiteral>(expr))
      keepFirst(structs, expr.loc);
    if (const auto *call = dyn_cast<ast::CallExpr>(&expr); call && call->isLaunch())
      keepFirst(targets, expr.loc);
    else if (call && call->isGradient())
      keepFirst(gradients, expr.loc);
  }

  void visit(const ast::FunctionDecl &function) {
    if (function.target != ast::Target::Unstated)
      keepFirst(targets, function.loc);
    for (const ast::VarDecl &parameter : function.parameters)
      visit(parameter);
    visit(*function.body);
  }

  void visit(const ast::Stmt &body) {
    ast::walk(body, [&](const ast::Stmt &stmt) {
      if (const auto *declaration = dyn_cast<ast::DeclarationStmt>(&stmt))
        visit(declaration->variable);
      else if (isa<ast::UnpackStmt>(stmt))
        keepFirst(structs, stmt.loc);
    });
    ast::walkExpressions(body, [&](const ast::Expr &expr) { visit(expr); });
  }

  Location structs;
  Location gradients;
  Location targets;
};

} // namespace

LogicalResult refuseLaterFeatures(Frontend &frontend, const ast::Stmt *statement) {
  FeatureUses uses;
  if (statement)
    uses.visit(*statement);
  for (const auto &decl : frontend.file.structs)
    FeatureUses::keepFirst(uses.structs, decl->loc);
  for (const ast::FunctionDecl *function : ast::getAllFunctions(frontend.file))
    uses.visit(*function);

  Diagnostics &diagnostics = frontend.diagnostics;
  if (uses.targets.isValid() && !frontend.language.targets)
    return diagnostics.error(uses.targets, describeLaterFeature("targets and kernels", 7));
  if (uses.gradients.isValid() && !frontend.language.gradients)
    return diagnostics.error(uses.gradients, describeLaterFeature("gradients", 4));
  if (uses.structs.isValid() && !frontend.language.structs)
    return diagnostics.error(uses.structs, describeLaterFeature("structs", 3));
  return success();
}

} // namespace toy
