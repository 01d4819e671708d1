// Clones a flat function, has a Reverser build the backward pass, and connects the tape.
#include "ch4/grad/Differentiation.h"

#include "ch4/cloning/Cloning.h"
#include "ch4/grad/Flatten.h"
#include "ch4/grad/Reverser.h"
#include "ch4/passes/Exits.h"
#include "ch4/passes/Passes.h"

namespace toy {

Function Differentiation::add(Function function, Function flat, StringRef suffix) {
  function.setName((flat.getName().rsplit(".flat").first + suffix).str());
  module.push_back(function);
  return function;
}

static void setResults(Function function, ArrayRef<Value> results, Rewriter &rewriter) {
  replaceTerminator(rewriter, function.getBody().getTerminator(), ops::Return, results);
  function.setType(getTypes(function.getBody().getArguments()), getTypes(results));
}

Function Differentiation::buildGradient(Function flat, size_t parameterCount) {
  Function function = add(clone(flat), flat, ".grad");
  hoistViews(function);
  Block &body = function.getBody();
  Operation &exit = body.getTerminator();
  Values x(ArrayRef(body.getArguments()).take_front(parameterCount));
  Value result = exit.getOperand();
  Operation *lastForward = &exit == &*body.begin() ? nullptr : &*std::prev(exit.getIterator());

  Reverser reverser(*this, function, x, result);
  AdjointBuilder &builder = reverser.builder;
  reverser.primals.sharedBlock = &body;
  builder.setInsertionPoint(exit);
  Value seed = builder.fit(builder.number(1), getTensorType(result));
  setResults(function, concatenate(result, reverser.reverseBlock(body, seed, x)), builder);
  reverser.eraseUnused(body, lastForward);

  builder.setInsertionPointToStart(body);
  builder.setLoc(site);
  threadTape(body, createEmptyTape(builder), reverser.primals.tapeUsers, builder);
  eliminateCommonSubexpressions(body, module.getContext());
  return function;
}

/// A recursion finds the two here before their bodies are done.
Differentiation::Halves Differentiation::split(Function flat, const CallPattern &pattern) {
  if (auto found = known[flat].find(pattern); found != known[flat].end())
    return found->second;
  Context &context = module.getContext();
  Function backward =
      Function::create(context, flat.getLoc(), "", FunctionType::get(context, {}, {}));
  Halves halves{add(clone(flat), flat, ".forward"), add(backward, flat, ".backward")};
  buildHalves(known[flat][pattern] = halves, pattern);
  return halves;
}

static void passTapeThrough(Function function, Reverser &reverser) {
  Block &body = function.getBody();
  Value first = body.addArgument(TapeType::get(function.getContext()));
  Value last = threadTape(body, first, reverser.primals.tapeUsers, reverser.builder);
  setResults(function, concatenate(body.getTerminator().getOperands(), last), reverser.builder);
}

void Differentiation::buildHalves(Halves halves, const CallPattern &pattern) {
  Block &forward = halves.forward.getBody();
  Values parameters = forward.getArguments();
  Values inputs;
  for (auto [parameter, role] : llvm::zip(parameters, pattern.arguments)) {
    if (role.first != parameter.getIndex())
      parameter.replaceAllUsesWith(parameters[role.first]);
    if (role.isActive)
      inputs.push_back(parameter);
  }
  Values results = forward.getTerminator().getOperands();
  Values outputs;
  for (auto [result, hasAdjoint] : llvm::zip(results, pattern.resultsWithAdjoints))
    if (hasAdjoint)
      outputs.push_back(result);

  Reverser reverser(*this, halves.forward, inputs, outputs);
  Block &backward = halves.backward.addEntryBlock();
  for (auto [parameter, role] : llvm::zip(parameters, pattern.arguments))
    if (role.isAtHand)
      reverser.primals.setAtHand(parameter, backward.addArgument(parameter.getType()));
  Values given;
  for (auto [result, hasAdjoint] : llvm::zip(results, pattern.resultsWithAdjoints))
    given.push_back(hasAdjoint ? backward.addArgument(result.getType()) : Value());
  for (auto [parameter, role] : llvm::zip(parameters, pattern.arguments))
    if (role.hasAdjoint)
      reverser.adjoints[parameter] = backward.addArgument(parameter.getType());

  reverser.builder.setInsertionPointToEnd(backward);
  reverser.builder.create(ops::Return, reverser.reverseBlock(forward, given, inputs));
  reverser.eraseUnused(backward);
  for (Function function : {halves.forward, halves.backward}) {
    passTapeThrough(function, reverser);
    eliminateCommonSubexpressions(function.getBody(), module.getContext());
  }
}

void Differentiation::refuse(Operation &op, StringRef reason) {
  if (!std::exchange(hasRefused, true))
    diagnostics.error(site, "this function's result depends on an operation that " + reason)
        .note(op.getLoc(), "that is here; stop_gradient(...) around it would make it a constant");
}

} // namespace toy
