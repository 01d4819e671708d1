// Outlining is inlining in reverse: a region becomes a function of the values that it uses.
//
// It buys three things. The buffers become `noalias` arguments, so LLVM can vectorise. Equal nests
// share one function. And no function stays huge, which keeps LLVM's time in step with the program.
#include "ch2/ir/CallGraph.h"
#include "ch2/text/Printer.h"
#include "ch4/cloning/Cloning.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"

#include "llvm/ADT/SetVector.h"

namespace toy {
namespace {

class Outliner {
public:
  explicit Outliner(Module &module)
      : module(module), context(module.getContext()), rewriter(context) {}

  void outlineIn(Function function, bool isRecursive);

private:
  void outline(Operation &op, bool isNest);
  Function createFunction(Operation &op, ArrayRef<Value> arguments, ArrayRef<Value> constants);
  Function share(Function nest);

  Module &module;
  Context &context;
  Rewriter rewriter;
  llvm::StringMap<Function> nestsByText;
  unsigned count = 0;
};

/// Only counts loops with constant bounds; any other might be long.
bool isTiny(Block &block, int64_t budget) {
  return llvm::all_of(block, [&](Operation &op) {
    if (!op.is(scf::For))
      return op.getRegions().empty();
    int64_t trips = getTripCount(op).value_or(budget + 1);
    return trips <= budget && isTiny(op.getBody(), budget / std::max<int64_t>(trips, 1));
  });
}

void Outliner::outlineIn(Function function, bool isRecursive) {
  // A tiny nest is better off where it is, unless the function is large as it is.
  constexpr size_t LargeFunction = 600;
  constexpr int64_t TinyNest = 32;
  bool isLarge = countOperations(function.getBody()) > LargeFunction;
  function.walk([&](Operation &op) {
    if (!op.is(scf::ExecuteRegion))
      return;
    bool isTask = op.getParentOp() && op.getParentOp()->is(scf::Parallel);
    if (isLarge || isTask || !isTiny(op.getBody(), TinyNest))
      return outline(op, /*isNest=*/true);
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, rewriter.inlineBlock(op.getBody()));
  });

  // A long function runs its loops often, and the rest perhaps once. Parting them lets chapter 6
  // optimise only the loops.
  if (!isRecursive && countOperations(function.getBody()) > LargeFunction)
    for (Operation &op : llvm::make_early_inc_range(function.getBody()))
      if (op.is(scf::For) || op.is(scf::While))
        outline(op, /*isNest=*/false);
}

void Outliner::outline(Operation &op, bool isNest) {
  llvm::SetVector<Value> used;
  op.walk([&](Operation &inner) {
    for (Value operand : inner.getOperands())
      if (!isDefinedInside(operand, op))
        used.insert(operand);
  });
  // Sizes belong in the code. Numbers are passed in, so that `x * 2` and `x * 3` are one function.
  Values arguments;
  Values constants;
  for (Value value : used) {
    bool isKept = isNest ? getIntegerConstant(value).has_value()
                         : getDefiningOp(value, arith::Constant) != nullptr;
    (isKept ? constants : arguments).push_back(value);
  }

  Function function = createFunction(op, arguments, constants);
  function = isNest ? share(function) : function;
  if (!function.getParent()) {
    function.setName((isNest ? "nest." : "loop.") + std::to_string(++count));
    module.push_back(function);
  }
  rewriter.setInsertionPoint(op);
  rewriter.replaceOp(op, rewriter
                             .create(func::Call, arguments, getTypes(op.getResults()),
                                     {{"callee", rewriter.getStringAttr(function.getName())}})
                             .getResults());
}

Function Outliner::createFunction(Operation &op, ArrayRef<Value> arguments,
                                  ArrayRef<Value> constants) {
  auto type = FunctionType::get(context, getTypes(arguments), getTypes(op.getResults()));
  Function function = Function::create(context, op.getLoc(), "", type);
  rewriter.setInsertionPointToEnd(function.addEntryBlock());
  rewriter.setLoc(op.getLoc());
  IRMapping mapping;
  mapping.map(arguments, function.getBody().getArguments());
  for (Value constant : constants)
    rewriter.insert(clone(*constant.getDefiningOp(), mapping));
  Operation &copy = rewriter.insert(clone(op, mapping));
  rewriter.create(func::Return, copy.getResults());
  if (copy.is(scf::ExecuteRegion)) {
    rewriter.setInsertionPoint(copy);
    rewriter.replaceOp(copy, rewriter.inlineBlock(copy.getBody()));
  }
  return function;
}

/// Returns an earlier nest with the same text in place of this one, if there is one.
Function Outliner::share(Function nest) {
  // A buffer that is written has one owner, and so one name here. Only those that are read may
  // be the same, and `noalias` allows that.
  nest.getAttrs().set(NestAttr, UnitAttr::get(context));
  for (Value argument : nest.getBody().getArguments())
    if (argument.getType().isa<MemRefType>())
      nest.getArgAttrs(argument.getIndex()).set(NoAliasAttr, UnitAttr::get(context));

  std::string text;
  llvm::raw_string_ostream os(text);
  Printer(os).printSignatureAndBody(nest);
  auto [first, isNew] = nestsByText.try_emplace(text, nest);
  if (!isNew)
    nest.erase();
  return first->second;
}

} // namespace

void outlineNests(Module &module) {
  Outliner outliner(module);
  CallGraph graph(module);
  for (Function function : module.getFunctions())
    if (!function.isDeclaration())
      outliner.outlineIn(function, graph.isRecursive(function));
}

} // namespace toy
