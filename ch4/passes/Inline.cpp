// Inlining is cloning a callee's body with its arguments mapped to those of the call.
#include "ch2/dialect/Ops.h"
#include "ch2/ir/CallGraph.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/passes/Passes.h"
#include "ch4/rewrite/Rewriter.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

/// Inlining lets later passes see across the call, but each copy has to be compiled, so the budget
/// keeps compile time in step with the source.
const char *findReasonToKeep(Function callee, size_t size, const CallGraph &graph) {
  constexpr size_t AlwaysInlined = 30; // All three count operations.
  constexpr size_t NeverInlined = 500;
  constexpr size_t GrowthBudget = 2000;
  if (graph.isRecursive(callee))
    return "the function is recursive";

  if (size > NeverInlined)
    return "the function is too large";
  if (size > AlwaysInlined && size * graph.getCallsTo(callee).size() > GrowthBudget)
    return "the function is called from too many places for its size";
  return nullptr;
}

void rememberCall(Block::iterator begin, Block::iterator end, Location call, Context &context) {
  DenseMap<const InlinedCall *, const InlinedCall *> longer;
  auto addCall = [&](Operation &copy) {
    Location loc = copy.getLoc();
    auto [entry, isNew] = longer.try_emplace(loc.inlinedCalls, loc.inlinedCalls);
    for (Location place : isNew ? getTrail(call) : std::vector<Location>())
      entry->second = new (context.arena) InlinedCall{place.getPointer(), entry->second};
    loc.inlinedCalls = entry->second;
    copy.setLoc(loc);
  };
  for (Operation &copy : llvm::make_range(begin, end))
    copy.walk(addCall);
}

Values inlineCall(Operation &call, Function callee, Rewriter &rewriter) {
  auto before = std::prev(call.getIterator()); // The list is a ring, so there is always one.
  rewriter.setInsertionPoint(call);
  Values results = cloneBlockInline(rewriter, callee.getBody(), call.getOperands());
  rememberCall(std::next(before), call.getIterator(), call.getLoc(), rewriter.getContext());
  return results;
}

size_t inlineCalls(Module &module, InliningPolicy findReason) {
  Rewriter rewriter(module.getContext());
  size_t count = 0;
  CallGraph graph(module);
  // Going bottom-up, a function has had its own calls inlined before it is measured and copied.
  for (Function callee : graph.getBottomUpOrder()) {
    const char *reason = findReason(callee, graph);
    bool isNeeded = !callee.isPrivate();
    for (Operation *call : graph.getCallsTo(callee)) {
      if (reason || !call->is(ops::GenericCall)) {
        if (reason && *reason && call->is(ops::GenericCall))
          rewriter.notifyDeclined("inline", *call, reason);
        isNeeded = true;
        continue;
      }
      rewriter.notifyChosen("inline", *call);
      rewriter.replaceOp(*call, inlineCall(*call, callee, rewriter));
      rewriter.notifyApplied("inline", rewriter.getLoc());
      ++count;
    }
    // At once, since along a chain of calls each function holds a copy of all that follow it.
    if (!isNeeded)
      callee.erase();
  }
  eraseUnreachableFunctions(module);
  return count;
}

void eraseUnreachableFunctions(Module &module) {
  llvm::SetVector<Function> reached;
  for (Function function : module.getFunctions())
    if (!function.isPrivate())
      reached.insert(function);
  for (size_t i = 0; i < reached.size(); ++i)
    Function(reached[i]).walk([&](Operation &op) {
      if (op.hasTrait(CallLike))
        reached.insert(module.getCallee(op));
    });
  for (Function function : module.getFunctions())
    if (!reached.contains(function))
      function.erase();
}

Pass createInlinePass(size_t &cloneCount) {
  auto policy = [](Function callee, const CallGraph &graph) {
    return findReasonToKeep(callee, countOperations(callee.getBody()), graph);
  };
  return {"inline", Pass::Optimization, "Replaces calls by copies of the callee, within a budget",
          [&cloneCount, policy](Module &module) { cloneCount += inlineCalls(module, policy); },
          Pass::OnGenericIR};
}

} // namespace toy
