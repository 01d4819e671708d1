// Finds each toy.grad, and puts a call in its place. An inner one goes first, so a gradient of a
// gradient meets only ordinary operations.
#include "ch4/grad/Grad.h"

#include "ch2/dialect/Ops.h"
#include "ch3/StructTypes.h"
#include "ch4/grad/Differentiation.h"
#include "ch4/grad/Flatten.h"
#include "ch4/passes/Passes.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

static Function differentiate(Operation &grad, Module &module, const Derivatives &derivatives,
                              Diagnostics &diagnostics) {
  // The functions are not valid until they are done, so no tool may watch them grow.
  llvm::SaveAndRestore<Observer *> unwatched(module.getContext().observer, nullptr);
  Function flat = Flattener(module).flatten(module.getCallee(grad));
  return Differentiation(module, derivatives, grad.getLoc(), diagnostics, unwatched.get())
      .buildGradient(flat, getContents(grad.getOperand().getType()).tensors);
}

static void replaceByCall(Operation &grad, Function gradient) {
  Rewriter rewriter(gradient.getContext());
  rewriter.setInsertionPoint(grad);
  Values arguments = unpack(rewriter, grad.getOperands());
  Values results = rewriter.createCall(ops::GenericCall, gradient, arguments).getResults();
  ArrayRef<Value> tensors = results;
  rewriter.replaceOp(grad, pack(rewriter, grad.getResult().getType(), tensors));
}

static void removeStops(Function function) {
  Rewriter rewriter(function.getContext());
  function.walk([&](Operation &op) {
    if (op.is(ops::StopGradient))
      rewriter.replaceOp(op, op.getOperand());
  });
}

static void expandGradients(Module &module, const Derivatives &derivatives,
                            Diagnostics &diagnostics) {
  CallGraph graph(module);
  bool hasExpanded = false;
  for (Function function : graph.getBottomUpOrder())
    for (Operation *op : graph.getCallsIn(function)) {
      if (!op->is(ops::Grad))
        continue;
      if (graph.areInOneCycle(function, module.getCallee(*op)))
        diagnostics.error(op->getLoc(), "a recursion leads back to this gradient, so it would need "
                                        "derivatives of every order");
      if (failed(diagnostics.getResult()))
        return;
      replaceByCall(*op, differentiate(*op, module, derivatives, diagnostics));
      hasExpanded = true;
    }
  if (hasExpanded)
    eraseUnreachableFunctions(module);
  onEachFunction(removeStops)(module);
}

Pass createGradPass(const Derivatives &derivatives, Diagnostics &diagnostics) {
  return {"grad", Pass::Required, "Builds the function that each `grad` stands for",
          [&](Module &module) { expandGradients(module, derivatives, diagnostics); }};
}

} // namespace toy
