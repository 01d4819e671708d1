// A GPU thread has no call stack worth the name, and a slice can stay a view only within one
// function. Device code cannot recurse, so all of it can be inlined.
#include "ch2/dialect/Ops.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/passes/Passes.h"
#include "ch5/dialect/NestOps.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"
#include "ch7/targets/Sides.h"

namespace toy {

/// What the host calls is left to the `inline` pass, which has given its reasons.
static const char *keepOnHost(Function callee, const CallGraph &) {
  return getSide(getTarget(callee)) == Side::Device ? nullptr : "";
}

static void inlineLaunch(Operation &launch, Function kernel, Rewriter &rewriter) {
  Context &context = rewriter.getContext();
  Shape sizes = getGrid(launch);
  auto attributes =
      llvm::map_to_vector(sizes, [&](int64_t size) { return rewriter.getIntegerAttr(size); });
  rewriter.setInsertionPoint(launch);
  Operation &grid = rewriter.create(ops::Grid, {}, getTypes(launch.getResults()),
                                    {{attr::Sizes, ArrayAttr::get(context, attributes)}});
  Block &body =
      grid.getRegion().emplaceBlock(SmallVector<Type>(sizes.size(), TensorType::get(context, {})));
  rewriter.setInsertionPointToEnd(body);
  Values operands = launch.getOperands();
  rewriter.create(ops::Yield, cloneBlockInline(rewriter, kernel.getBody(),
                                               ArrayRef(operands).drop_back(sizes.size())));
  rememberCall(body.begin(), body.getTerminator().getIterator(), launch.getLoc(), context);

  body.walk([&](Operation &op) {
    if (!op.is(ops::Thread))
      return;
    auto axis = int64_t(getScalarConstant(op.getOperand()).value_or(0));
    rewriter.replaceOp(op, body.getArgument(axis < 0 ? axis + sizes.size() : axis));
  });
  rewriter.replaceOp(launch, grid.getResults());
}

static void inlineKernels(Module &module) {
  inlineCalls(module, keepOnHost);
  Rewriter rewriter(module.getContext());
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) {
      if (op.is(ops::Launch))
        inlineLaunch(op, module.getCallee(op), rewriter);
    });
  eraseUnreachableFunctions(module);
}

Pass createInlineKernelsPass() {
  return {"inline-kernels", Pass::Required, "Inlines all device code into its launch",
          inlineKernels, Pass::Converts};
}

} // namespace toy
