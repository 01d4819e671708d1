// A value is *active* if it depends on x, and the result depends on it, both by way of operations
// that have a derivative. Only active values get adjoints.
#pragma once

#include "ch4/grad/Grad.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

/// The values of flat functions, each with those that it is directly made from.
class Dependences {
public:
  explicit Dependences(const Derivatives &derivatives) : derivatives(derivatives) {}

  /// What has no derivative rule, such as a launch, is made from a null value, `MissingRule`.
  using Sources = DenseMap<Value, Values>;
  Sources findSources(Function function);

private:
  void addSources(Operation &op, Sources &sources);
  /// For each result, the parameters that it depends on, and perhaps `MissingRule`.
  std::vector<Values> summarize(Function function);
  bool refine(Function function);

  const Derivatives &derivatives;
  DenseMap<Function, std::vector<Values>> summaries;
  std::vector<Function> unsettled;
};

class Activity {
public:
  Activity(Dependences::Sources graph, ArrayRef<Value> inputs, ArrayRef<Value> outputs);

  bool isActive(Value value) const { return active.contains(value); }
  /// Whether an adjoint of `value` goes straight on to `source`.
  bool flows(Value value, Value source) const;
  /// The values from outside a loop or an `if` to which adjoints flow from inside it.
  Values findCaptured(Operation &op) const;

private:
  Dependences::Sources sources;
  DenseSet<Value> active;
};

} // namespace toy
