// Fills the front end's gradient seam.
#pragma once

#include "ch2/frontend/Seams.h"

namespace toy {

class Gradients final : public GradientSeam {
public:
  Kind getKind(Frontend &frontend, const ast::CallExpr &call) override;
  void check(Frontend &frontend, const ast::CallExpr &call) override;
  Value emit(IRGen &gen, const ast::CallExpr &call, ArrayRef<Value> arguments) override;
};

} // namespace toy
