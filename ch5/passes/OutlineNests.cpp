// Gives loop nests functions of their own, which buys three things. The buffers become `noalias`
// arguments, so LLVM can vectorise. Equal nests share one function. And no function stays huge,
// which keeps LLVM's time in step with the program.
#include "ch2/ir/CallGraph.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Outline.h"
#include "ch5/passes/Passes.h"

namespace toy {

/// Only counts loops with constant bounds; any other might be long.
static bool isTiny(Block &block, int64_t budget) {
  return llvm::all_of(block, [&](Operation &op) {
    if (!op.is(scf::For))
      return op.getRegions().empty();
    int64_t trips = getTripCount(op).value_or(budget + 1);
    return trips <= budget && isTiny(op.getBody(), budget / std::max<int64_t>(trips, 1));
  });
}

static void unwrap(Operation &unit, Rewriter &rewriter) {
  rewriter.setInsertionPoint(unit);
  rewriter.replaceOp(unit, rewriter.inlineBlock(unit.getBody()));
  rewriter.notifyApplied("unwrap", rewriter.getLoc());
}

/// A buffer that is written has one owner, and so one name here. Only those that are read may be
/// the same, and `noalias` allows that.
static void markAsNest(Function function) {
  Attribute unit = UnitAttr::get(function.getContext());
  function.getAttrs().set(NestAttr, unit);
  for (Value argument : function.getBody().getArguments())
    if (argument.getType().isa<MemRefType>())
      function.getArgAttrs(argument.getIndex()).set(NoAliasAttr, unit);
}

static void outline(Operation &op, Module &module, SharedFunctions &shared) {
  Rewriter rewriter(module.getContext());
  auto [function, arguments] = outlineClone(op, module.getContext());
  bool isOneNest = op.is(scf::ExecuteRegion) && !canFail(function);
  if (op.is(scf::ExecuteRegion))
    unwrap(*std::next(function.getBody().rbegin()), rewriter);
  if (isOneNest)
    markAsNest(function);
  Function callee = shared.add(function, module, isOneNest ? "nest." : "loop.");

  rewriter.setInsertionPoint(op);
  Operation &call = rewriter.createCall(func::Call, callee, arguments);
  rewriter.replaceOp(op, call.getResults());
  rewriter.notifyApplied("outline", call.getLoc());
}

static void outlineNests(Module &module) {
  constexpr size_t LargeFunction = 600; // In operations.
  constexpr int64_t TinyNest = 32;      // In turns.
  CallGraph graph(module);
  SharedFunctions shared;
  Rewriter rewriter(module.getContext());
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration())
      continue;
    // A tiny nest is better off where it is, unless the function is large already.
    bool isLarge = countOperations(function.getBody()) > LargeFunction;
    function.walk([&](Operation &op) {
      if (!op.is(scf::ExecuteRegion))
        return;
      bool isTask = op.getParentOp() && op.getParentOp()->is(scf::Parallel);
      if (isLarge || isTask || !isTiny(op.getBody(), TinyNest))
        outline(op, module, shared);
      else
        unwrap(op, rewriter);
    });

    // A long function runs its loops often, and the rest perhaps once. Parting them lets chapter 6
    // optimise only the loops.
    if (!graph.isRecursive(function) && countOperations(function.getBody()) > LargeFunction)
      for (Operation &op : llvm::make_early_inc_range(function.getBody()))
        if (isSerialLoop(op))
          outline(op, module, shared);
  }
}

Pass createOutlinePass() {
  return {"outline", Pass::Required, "Gives nests functions of their own, and shares equal ones",
          outlineNests, Pass::Converts};
}

} // namespace toy
