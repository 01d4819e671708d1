// Builds the graph of what is made from what, and searches it from both ends.
#include "ch4/grad/Activity.h"

#include "ch2/dialect/Ops.h"
#include "ch4/grad/Tape.h"

namespace toy {

/// The source of any value whose derivative the compiler cannot give. It counts as an input, so
/// that the backward walk comes to that value and reports it, and does not quietly give 0.
static const Value MissingRule = Value();

static llvm::SetVector<Value> findReachable(const Dependences::Sources &edges,
                                            ArrayRef<Value> starts) {
  llvm::SetVector<Value> reached(starts.begin(), starts.end());
  for (size_t i = 0; i < reached.size(); ++i)
    if (auto found = edges.find(reached[i]); found != edges.end())
      reached.insert_range(found->second);
  return reached;
}

/// Gives whether the function's summary has grown.
bool Dependences::refine(Function function) {
  Sources sources = findSources(function);
  Values parameters = concatenate(function.getBody().getArguments(), MissingRule);
  std::vector<Values> summary;
  for (Value result : function.getBody().getTerminator().getOperands()) {
    llvm::SetVector<Value> reached = findReachable(sources, result);
    llvm::copy_if(parameters, std::back_inserter(summary.emplace_back()),
                  [&](Value parameter) { return reached.contains(parameter); });
  }
  return std::exchange(summaries[function], summary) != summary;
}

/// A recursion needs its own summary. So each starts empty, and is refined until none grows.
std::vector<Values> Dependences::summarize(Function function) {
  if (!summaries.try_emplace(function, function.getType().getResults().size()).second)
    return summaries.at(function);
  unsettled.push_back(function);
  refine(function);
  if (function == unsettled.front()) {
    while (llvm::count_if(unsettled, [&](Function each) { return refine(each); }) > 0) {
    }
    unsettled.clear();
  }
  return summaries.at(function);
}

static void addSourcesOfRegions(Operation &op, Dependences::Sources &sources) {
  Values yielded = op.getRegions().back().getBlock().getTerminator().getOperands();
  if (op.is(ops::If)) {
    for (auto [result, first, second] :
         llvm::zip(op.getResults(), op.getBody(0).getTerminator().getOperands(), yielded))
      sources[result] = {first, second};
    return;
  }
  for (auto [result, carried, first, next] :
       llvm::zip(op.getResults(), getCarried(op), getInitial(op), yielded)) {
    sources[result] = {carried};
    sources[carried] = {first, next};
  }
}

/// For an operation whose results all depend on the same values.
static Values getSources(Operation &op, const Derivatives &derivatives) {
  auto row = derivatives.find(&op.getDefinition());
  if (row == derivatives.end() || row->second.refusal)
    return {MissingRule};
  Values sources;
  for (auto [i, operand] : llvm::enumerate(op.getOperands()))
    if ((row->second.share || row->second.reverse) && i != row->second.ignored)
      sources.push_back(operand);
  return sources;
}

void Dependences::addSources(Operation &op, Sources &sources) {
  if (!op.getRegions().empty())
    return addSourcesOfRegions(op, sources);
  if (!op.is(ops::GenericCall)) {
    for (Value result : op.getResults())
      sources[result] = getSources(op, derivatives);
    return;
  }
  for (auto [result, parameters] : llvm::zip(op.getResults(), summarize(getCallee(op))))
    for (Value parameter : parameters)
      sources[result].push_back(parameter == MissingRule ? MissingRule
                                                         : op.getOperand(parameter.getIndex()));
}

Dependences::Sources Dependences::findSources(Function function) {
  Sources sources;
  function.walk([&](Operation &op) { addSources(op, sources); });
  // The adjoint of a tape is a tape. Its pushes and pops must pair up, so all are active or none.
  auto isTape = [](Value value) { return value != MissingRule && value.getType().isa<TapeType>(); };
  for (const auto &[value, list] : Sources(sources))
    for (Value source : list)
      if (isTape(value) && isTape(source))
        sources[source].push_back(value);
  return sources;
}

Activity::Activity(Dependences::Sources graph, ArrayRef<Value> inputs, ArrayRef<Value> outputs)
    : sources(std::move(graph)) {
  Dependences::Sources users;
  llvm::SetVector<Value> useful = findReachable(sources, outputs);
  for (Value value : useful)
    for (Value source : sources.lookup(value))
      users[source].push_back(value);
  for (Value value : findReachable(users, concatenate(inputs, MissingRule)))
    if (value != MissingRule && useful.contains(value))
      active.insert(value);
}

bool Activity::flows(Value value, Value source) const {
  return isActive(value) && isActive(source) && llvm::is_contained(sources.at(value), source);
}

Values Activity::findCaptured(Operation &op) const {
  llvm::SmallSetVector<Value, 4> captured;
  DenseSet<Block *> inside;
  op.walk([&](Operation &inner) {
    if (&inner == &op)
      return;
    inside.insert(inner.getBlock());
    // A yield passes adjoints to its operands, and a loop to the values that it starts with.
    Operation &owner = inner.hasTrait(Terminator) ? *inner.getParentOp() : inner;
    Values made =
        owner.is(ops::For) || owner.is(ops::While) ? getCarried(owner) : owner.getResults();
    for (Value operand : inner.getOperands())
      if (isActive(operand) &&
          llvm::any_of(made, [&](Value value) { return flows(value, operand); }))
        captured.insert(operand);
  });
  captured.remove_if([&](Value value) { return inside.contains(value.getParentBlock()); });
  return Values(captured.getArrayRef());
}

} // namespace toy
