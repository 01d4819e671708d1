// Finds the cycles of the call graph with Tarjan's algorithm for strongly connected components.
#include "ch2/ir/CallGraph.h"

namespace toy {

CallGraph::CallGraph(Module &module) : module(module) {
  std::vector<Function> functions = module.getFunctions();
  for (Function function : functions)
    nodes.try_emplace(function);
  for (Function function : functions)
    function.walk([&](Operation &op) {
      if (!op.hasTrait(CallLike))
        return;
      nodes[function].calls.push_back(&op);
      nodes[module.getCallee(op)].callers.push_back(&op);
    });
  for (Function function : functions)
    if (nodes[function].visitNumber == 0)
      visit(function);
}

/// Returns the earliest unfinished function that this one can reach, by its visit number.
unsigned CallGraph::visit(Function function) {
  Node &node = nodes[function];
  unsigned earliest = node.visitNumber = ++visitCount;
  size_t depth = unfinished.size();
  unfinished.push_back(function);

  for (Operation *call : node.calls) {
    Function callee = module.getCallee(*call);
    const Node &target = nodes[callee];
    if (target.visitNumber == 0)
      earliest = std::min(earliest, visit(callee));
    else if (target.component == 0)
      earliest = std::min(earliest, target.visitNumber);
    node.isRecursive |= target.component == 0;
  }
  // If it reaches nothing earlier, it and everything unfinished since then form one component.
  while (earliest == node.visitNumber && unfinished.size() > depth) {
    nodes[unfinished.back()].component = earliest;
    order.push_back(unfinished.back());
    unfinished.pop_back();
  }
  return earliest;
}

bool CallGraph::areInOneCycle(Function a, Function b) const {
  return isRecursive(a) && nodes.at(a).component == nodes.at(b).component;
}

} // namespace toy
