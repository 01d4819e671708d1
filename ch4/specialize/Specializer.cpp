// Makes and caches the clones, and sees recursion through.
//
// A call to a function that is still being inferred gives "unknown", or a result that may yet turn
// out too narrow. Whenever a result changes, those who have used it start again. Types only ever
// widen, so that ends.
#include "ch4/specialize/Specializer.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch2/ir/CallGraph.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/grad/Grad.h"
#include "ch4/passes/Passes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <set>

namespace toy {

void makeRoot(Function function, ArrayRef<Type> argumentTypes) {
  function.setPrivate(false);
  function.setType(argumentTypes, function.getType().getResults());
  for (auto [parameter, type] : llvm::zip_equal(function.getBody().getArguments(), argumentTypes))
    parameter.setType(type);
}

StringRef getGenericName(StringRef cloneName) { return cloneName.split('(').first; }

/// The values that decide a shape, such as `n` in `zeros(n + 1)`. This works backwards from each
/// operand that a type rule reads. Only for such a parameter is a function cloned for each
/// constant: `fib(30)` must not make thirty clones.
static DenseSet<Value> findValuesBehind(Module &module,
                                        function_ref<bool(Operation &, unsigned)> isRead) {
  llvm::SetVector<Value> needed;
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) {
      for (unsigned i : llvm::seq(op.getNumOperands()))
        if (isRead(op, i))
          needed.insert(op.getOperand(i));
    });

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

static bool isSize(Operation &op, unsigned i) { return getSizeRole(op, i) != nullptr; }

SmallVector<bool> findShapingParameters(Module &module, Function function) {
  DenseSet<Value> shaping = findValuesBehind(
      module, [](Operation &op, unsigned i) { return needsStatic(op, i) || isSize(op, i); });
  return llvm::map_to_vector(function.getBody().getArguments(),
                             [&](Value parameter) { return shaping.contains(parameter); });
}

size_t Specializer::run() {
  mustBeStatic = findValuesBehind(module, needsStatic);
  decidesSize = findValuesBehind(module, isSize);

  // A root stays the function that it is, so its generic body moves out.
  std::vector<Specialization *> roots;
  for (Function function : module.getFunctions()) {
    if (function.isPrivate() || !llvm::all_of(function.getType().getInputs(), isKnown))
      continue;
    Function generic = Function::create(module.getContext(), function.getLoc(), "generic.root",
                                        function.getType());
    generic.getRegion().takeBody(function.getRegion());
    module.push_back(generic);
    roots.push_back(
        &add(function, generic,
             SmallVector<std::optional<Specialization::Constant>>(function.getNumArguments())));
  }
  for (Specialization *root : roots)
    infer(*root);

  std::vector<Operation *> calls;
  for (Specialization *root : roots)
    keepReached(*root, calls);
  if (firstWithoutResult && succeeded(diagnostics.getResult()))
    diagnostics.error(firstWithoutResult->loc, firstWithoutResult->message).notes =
        firstWithoutResult->notes;
  for (Function function : module.getFunctions())
    if (!reached.contains(function))
      function.erase();
  return reached.size() - roots.size();
}

Specialization &Specializer::add(Function function, Function generic,
                                 ArrayRef<std::optional<Specialization::Constant>> constants) {
  Specialization &added = specializations.emplace_back();
  added.function = function;
  added.generic = generic;
  added.constants.assign(constants.begin(), constants.end());
  byFunction[function] = &added;
  return added;
}

void Specializer::infer(Specialization &specialization) {
  specialization.isStale = true;
  if (std::exchange(specialization.isUnderWay, true))
    return;
  stack.push_back(&specialization);
  stacks[specialization.generic].push_back(&specialization);
  while (std::exchange(specialization.isStale, false)) {
    FunctionType before = specialization.function.getType();
    inferShapes(specialization, *this);
    if (specialization.function.getType() != before)
      for (Specialization *caller : specialization.callers.takeVector())
        infer(*caller);
  }
  stack.pop_back();
  stacks[specialization.generic].pop_back();
  specialization.isUnderWay = false;
}

std::optional<Specialization::Constant> Specializer::chooseConstant(Value argument,
                                                                    Function generic, unsigned i) {
  std::optional<double> value = getScalarConstant(argument);
  if (!value || !decidesShape(generic.getArgument(i)) || keepsChanging(generic, i, *value))
    return std::nullopt;
  return Specialization::Constant{*value, argument.getDefiningOp()->getLoc()};
}

/// A recursion that keeps changing a size would need clones without end. Once it has come to its
/// third value, it starts again with that parameter left to the run.
bool Specializer::keepsChanging(Function generic, unsigned i, double value) {
  Value parameter = generic.getArgument(i);
  ArrayRef<Specialization *> outer = stacks[generic];
  if (outer.empty() || mustBeStatic.contains(parameter))
    return false;
  std::set<uint64_t> values = {std::bit_cast<uint64_t>(value)};
  for (const Specialization *earlier : outer)
    if (std::optional<Specialization::Constant> constant = earlier->constants[i])
      values.insert(std::bit_cast<uint64_t>(constant->value));
  if (values.size() > 2 && changingParameters.insert(parameter).second)
    for (Specialization *inner : llvm::make_range(llvm::find(stack, outer.front()), stack.end()))
      inner->isStale = true;
  return changingParameters.contains(parameter);
}

std::pair<Function, Values> Specializer::specializeCallee(Operation &call, Specialization &caller) {
  Function generic = module.getCallee(call);
  if (Specialization *root = byFunction.lookup(generic)) {
    root->callers.insert(&caller);
    return {generic, call.getOperands()};
  }

  // The name says all that tells one clone from another, so it is the key of the cache too.
  Values kept;
  SmallVector<std::optional<Specialization::Constant>> constants;
  SmallVector<std::string> descriptions;
  for (unsigned i : llvm::seq(generic.getNumArguments())) {
    Value argument = call.getOperand(i);
    // There would be no gradient by a parameter that had been dropped.
    std::optional<Specialization::Constant> constant =
        i == 0 && call.is(ops::Grad) ? std::nullopt : chooseConstant(argument, generic, i);
    constants.push_back(constant);
    descriptions.push_back(constant ? formatNumber(constant->value)
                                    : formatShapes(argument.getType()));
    if (!constant)
      kept.push_back(argument);
  }
  std::string name = (generic.getName() + "(" + llvm::join(descriptions, ", ") + ")").str();

  Function copy = clonesByName.lookup(name);
  if (!copy) {
    constexpr size_t MaxClones = 1000;
    if (++cloneCounts[generic] > MaxClones)
      fail("'" + generic.getName().str() + "' needs more than the limit of 1,000 specialisations");
    Context &context = module.getContext();
    copy = Function::create(
        context, generic.getLoc(), name,
        FunctionType::get(context, getTypes(kept), generic.getType().getResults()));
    copy.getAttrs() = generic.getAttrs();
    module.push_back(clonesByName[name] = copy);
    infer(add(copy, generic, constants));
  }
  byFunction.at(copy)->callers.insert(&caller);
  return {copy, concatenate(kept, call.getOperands(generic.getNumArguments()))};
}

static Diagnostic withCalls(Diagnostic error, ArrayRef<Operation *> calls) {
  auto getCall = [&](size_t i) -> Operation & { return *calls[calls.size() - 1 - i]; };
  noteCalls(
      calls.size(),
      [&](size_t i) { return "in the call to " + getCall(i).get(attr::Callee).str(); },
      [&](size_t i, const std::string &text) { error.note(getCall(i).getLoc(), text); });
  return error;
}

/// A clone that only a discarded guess called for is dropped, and its errors with it.
void Specializer::keepReached(Specialization &specialization, std::vector<Operation *> &calls) {
  Function function = specialization.function;
  if (!reached.insert(function).second)
    return;
  for (const Diagnostic &error : specialization.errors)
    if (reportedPlaces.insert(error.loc.getPointer()).second)
      diagnostics.error(error.loc, error.message).notes = withCalls(error, calls).notes;

  function.walk([&](Operation &op) {
    Specialization *callee =
        op.hasTrait(CallLike) ? byFunction.lookup(module.getCallee(op)) : nullptr;
    if (!callee)
      return;
    Values operands = op.getOperands();
    bool keepsConstant =
        llvm::any_of(ArrayRef(operands).take_front(callee->function.getNumArguments()),
                     [](Value operand) { return getScalarConstant(operand).has_value(); });
    Rewriter(module.getContext())
        .notifyChosen("specialize", op,
                      keepsConstant ? "not for a constant that no shape depends on" : "");
    calls.push_back(&op);
    keepReached(*callee, calls);
    calls.pop_back();
  });
  if (!firstWithoutResult && !llvm::all_of(function.getType().getResults(), isKnown))
    firstWithoutResult = withCalls(
        {function.getLoc(), "the result of '" + getGenericName(function.getName()).str() +
                                "' has no shape: some 'return' must give it without recursing"},
        calls);
}

Pass createSpecializePass(Diagnostics &diagnostics, size_t &cloneCount) {
  return {"specialize", Pass::Required,
          "Clones functions for their arguments' shapes and constants, and finds shape errors",
          [&](Module &module) { cloneCount += Specializer(module, diagnostics).run(); },
          Pass::SettlesMeaning};
}

} // namespace toy
