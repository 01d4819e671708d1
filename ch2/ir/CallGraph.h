// Which functions call which, and which of them recurse.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

class CallGraph {
public:
  explicit CallGraph(Module &module);

  /// Callees come before their callers, except within a cycle.
  ArrayRef<Function> getBottomUpOrder() const { return order; }

  /// The calls that `function` makes, in order, and the calls made to it.
  ArrayRef<Operation *> getCallsIn(Function function) const { return nodes.at(function).calls; }
  ArrayRef<Operation *> getCallsTo(Function function) const { return nodes.at(function).callers; }

  /// Whether each can reach the other. A call within a cycle is a recursive call.
  bool areInOneCycle(Function a, Function b) const;
  bool isRecursive(Function function) const { return nodes.at(function).isRecursive; }

private:
  struct Node {
    std::vector<Operation *> calls;
    std::vector<Operation *> callers;
    unsigned visitNumber = 0;
    unsigned component = 0; // The visit number of the first function met in its cycle.
    bool isRecursive = false;
  };

  unsigned visit(Function function);

  Module &module;
  DenseMap<Function, Node> nodes;
  std::vector<Function> order;
  std::vector<Function> unfinished;
  unsigned visitCount = 0;
};

} // namespace toy
