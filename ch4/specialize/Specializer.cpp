// Makes and caches the clones, and sees recursion through.
//
// A call to a function that is still being inferred gives "unknown". The first `return` with a
// known shape settles the function's result for good, so nothing provisional is ever cached, and
// the functions that met an unknown are simply inferred again.
#include "ch4/specialize/Specializer.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch2/ir/CallGraph.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/passes/Passes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace toy {

static void setArgumentTypes(Function function, ArrayRef<Type> types) {
  function.setType(types, function.getType().getResults());
  for (auto [parameter, type] : llvm::zip_equal(function.getBody().getArguments(), types))
    parameter.setType(type);
}

void makeRoot(Function function, ArrayRef<Type> argumentTypes) {
  function.setPrivate(false);
  setArgumentTypes(function, argumentTypes);
}

StringRef getGenericName(StringRef cloneName) { return cloneName.split('(').first; }

/// The values that decide a shape, such as `n` in `zeros(n + 1)`. This works backwards from each
/// operand that a type rule reads. Only for such a parameter is a function cloned for each
/// constant: `fib(30)` must not make thirty clones.
static DenseSet<Value> findValuesNeededStatic(Module &module) {
  llvm::SetVector<Value> needed;
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) { needed.insert_range(getStaticOperands(op)); });

  CallGraph graph(module);
  for (size_t i = 0; i < needed.size(); ++i) {
    Value value = needed[i];
    Block &block = *value.getParentBlock();
    if (Operation *op = value.getDefiningOp()) {
      if (op->hasTrait(KeepsStatic))
        needed.insert_range(op->getOperands());
    } else if (!block.getParentOp()) {
      for (Operation *call : graph.getCallsTo(block.getTerminator().getParentFunction()))
        needed.insert(call->getOperand(value.getIndex()));
    }
  }
  return {needed.begin(), needed.end()};
}

size_t Specializer::run() {
  neededStatic = findValuesNeededStatic(module);
  std::vector<Function> roots = module.getFunctions();
  llvm::erase_if(roots, [](Function function) {
    return function.isPrivate() || !llvm::all_of(function.getType().getInputs(), isKnown);
  });
  specialized.insert_range(roots);
  try {
    for (Function root : roots)
      add({root});
    finishRecursiveFunctions();
  } catch (TooManyClones) {
    return clonesByName.size();
  }
  for (Function function : module.getFunctions())
    if (!specialized.contains(function))
      function.erase();
  return clonesByName.size();
}

void Specializer::add(Specialization specialization) {
  specialized.insert(specialization.function);
  infer(specializations.emplace_back(specialization));
}

void Specializer::infer(Specialization &specialization) {
  if (!inferShapes(specialization, *this))
    unfinished.push_back(&specialization);
}

void Specializer::finishRecursiveFunctions() {
  size_t foundBefore = 0;
  do {
    foundBefore = resultsFound;
    // Results may flow either way along a long cycle, so each round goes against the one before.
    std::ranges::reverse(unfinished);
    for (Specialization *specialization : std::exchange(unfinished, {}))
      infer(*specialization);
  } while (!unfinished.empty() && resultsFound != foundBefore);

  if (failed(diagnostics.getResult()))
    return;
  for (Specialization *stuck : unfinished)
    if (!llvm::all_of(stuck->function.getType().getResults(), isKnown))
      return report(*stuck, {stuck->function.getLoc(),
                             "the result of '" + getGenericName(stuck->function.getName()).str() +
                                 "' has no shape: some 'return' must give it without recursing"});
}

std::pair<Function, Values> Specializer::specializeCallee(Operation &call,
                                                          const Specialization &caller) {
  Function generic = module.getCallee(call);
  if (specialized.contains(generic))
    return {generic, call.getOperands()};

  // The name says all that tells one clone from another, so it is the key of the cache too.
  Values kept;
  SmallVector<bool> isDropped;
  SmallVector<std::string> descriptions;
  for (auto [argument, parameter] :
       llvm::zip(call.getOperands(), generic.getBody().getArguments())) {
    std::optional<double> constant =
        neededStatic.contains(parameter) ? getScalarConstant(argument) : std::nullopt;
    isDropped.push_back(constant.has_value());
    descriptions.push_back(constant ? formatNumber(*constant) : formatShapes(argument.getType()));
    if (!isDropped.back())
      kept.push_back(argument);
  }
  kept.append(call.getOperands(generic.getNumArguments())); // Any that are not arguments.
  std::string name = (generic.getName() + "(" + llvm::join(descriptions, ", ") + ")").str();
  if (Function cached = clonesByName.lookup(name))
    return {cached, kept};

  constexpr size_t MaxClones = 1000;
  if (++cloneCounts[generic] > MaxClones) {
    // Recursion on ever smaller sizes has usually met a better error on its way here.
    if (succeeded(diagnostics.getResult()))
      report(caller, {call.getLoc(), "'" + generic.getName().str() +
                                         "' needs more than the limit of 1,000 specialisations"});
    throw TooManyClones();
  }
  Function copy = createClone(generic, call.getOperands(), isDropped);
  copy.setName(name);
  module.push_back(copy);
  clonesByName[name] = copy;
  add({copy, &caller, call.getLoc()});
  return {copy, kept};
}

/// Mapping a parameter to a constant beforehand is all that it takes to drop it from the clone.
Function Specializer::createClone(Function generic, ArrayRef<Value> arguments,
                                  ArrayRef<bool> isDropped) {
  IRMapping mapping;
  SmallVector<Operation *> constants;
  SmallVector<Type> inputs;
  for (auto [i, argument] : llvm::enumerate(arguments.take_front(isDropped.size()))) {
    if (!isDropped[i]) {
      inputs.push_back(argument.getType());
      continue;
    }
    constants.push_back(clone(*argument.getDefiningOp(), mapping));
    mapping.map(generic.getArgument(i), constants.back()->getResult());
  }

  Function copy = clone(generic, mapping);
  copy.setPrivate(true);
  setArgumentTypes(copy, inputs);
  Builder builder(module.getContext());
  builder.setInsertionPointToStart(copy.getBody());
  for (Operation *constant : constants)
    builder.insert(constant);
  return copy;
}

void Specializer::report(const Specialization &where, Diagnostic error) {
  if (!reportedPlaces.insert(error.loc.getPointer()).second)
    return;
  std::vector<const Specialization *> chain;
  for (const Specialization *link = &where; link->caller; link = link->caller)
    chain.push_back(link);
  // The two ends of a long chain say the most.
  constexpr size_t ShownAtEachEnd = 8;
  for (auto [i, link] : llvm::enumerate(chain)) {
    if (i < ShownAtEachEnd || chain.size() - i <= ShownAtEachEnd)
      error.note(link->callLoc, "in the call to " + link->function.getName());
    else if (i == ShownAtEachEnd)
      error.note(link->callLoc, countOf(chain.size() - 2 * ShownAtEachEnd, "call") + " not shown");
  }
  diagnostics.error(error.loc, error.message).notes = std::move(error.notes);
}

Pass createSpecializePass(Diagnostics &diagnostics, size_t &cloneCount) {
  return {"specialize", Pass::Required,
          "Clones functions for their arguments' shapes and constants, and finds shape errors",
          [&](Module &module) { cloneCount += Specializer(module, diagnostics).run(); }};
}

} // namespace toy
