// Fills the front end's target seam.
#pragma once

#include "ch2/frontend/Seams.h"

namespace toy {

class Targets final : public TargetSeam {
public:
  bool canOverload(const ast::FunctionDecl &first, const ast::FunctionDecl &second) override;
  const ast::FunctionDecl *chooseOverload(Frontend &frontend, const ast::FunctionDecl *caller,
                                          const ast::CallExpr &call,
                                          ArrayRef<const ast::FunctionDecl *> named) override;
  void checkFunctions(Frontend &frontend) override;
  void checkBody(Frontend &frontend, const ast::Stmt &body,
                 const ast::FunctionDecl *function) override;
  void markTargets(IRGen &gen) override;
  Value emitLaunch(IRGen &gen, const ast::CallExpr &launch) override;
};

} // namespace toy
