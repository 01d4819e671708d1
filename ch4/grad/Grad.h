// Reverse-mode differentiation. The *adjoint* of a value is the derivative of the function's result
// by that value. The pass clones the function and walks the clone backwards, and at each operation
// a rule turns the adjoints of the results into shares for the operands.
#pragma once

#include "ch2/frontend/Seams.h"
#include "ch2/ir/Function.h"
#include "ch4/passes/PassManager.h"

// The operations that gradients add to the Toy dialect, other than those of the tape.
namespace toy::ops {

/// Like a call, but it gives a struct: the callee's result, and its gradient by the first argument.
extern const OpDefinition Grad;
extern const OpDefinition StopGradient;

/// (adjoint, slope): their product, but 0 wherever the adjoint is, even if the slope is NaN.
extern const OpDefinition Chain;
/// The same, but 0 wherever either is. Second derivatives need it.
extern const OpDefinition ChainBoth;
/// (adjoint, divisor): like Chain with the slope `1 / divisor`, which by itself might overflow.
extern const OpDefinition ChainOver;

} // namespace toy::ops

namespace toy {

class Reverser;
struct Step;

/// An operation's row. An empty one says that its derivative is 0.
struct Derivative {
  /// Gives what the adjoint of one operand gains, or null if it has added that itself.
  Value (*share)(Step &) = nullptr;
  /// An operand whose elements pass nothing on, such as the condition of a `where`.
  std::optional<unsigned> ignored;
  /// In place of `share`, for an operation that has to be reversed as a whole.
  void (*reverse)(Reverser &, Operation &) = nullptr;
  /// Why no gradient can pass through it.
  const char *refusal = nullptr;
};
using Derivatives = OpTable<Derivative>;

void addElementwiseDerivatives(Derivatives &rules);
void addTensorDerivatives(Derivatives &rules);
void addControlDerivatives(Derivatives &rules);

/// Replaces each toy.grad by a call of a function that it builds.
Pass createGradPass(const Derivatives &derivatives, Diagnostics &diagnostics);

/// Fills the front end's gradient seam.
class Gradients final : public GradientSeam {
public:
  Kind getKind(Frontend &frontend, const ast::CallExpr &call) override;
  void check(Frontend &frontend, const ast::CallExpr &call) override;
  Value emit(IRGen &gen, const ast::CallExpr &call, ArrayRef<Value> arguments) override;
};

} // namespace toy
