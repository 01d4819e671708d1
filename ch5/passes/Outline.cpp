// Clones an operation into a function of its own, and shares functions that come out equal.
#include "ch5/passes/Outline.h"

#include "ch2/ir/Observer.h"
#include "ch2/text/Printer.h"
#include "ch4/cloning/Cloning.h"
#include "ch5/dialect/LoopOps.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

Values getCapturedValues(Operation &op) {
  llvm::SetVector<Value> used;
  DenseSet<Block *> inside;
  op.walk([&](Operation &inner) {
    used.insert_range(inner.getOperands());
    for (Region &region : inner.getRegions())
      inside.insert(&region.getBlock());
  });
  used.remove_if([&](Value value) { return inside.contains(value.getParentBlock()); });
  return {used.begin(), used.end()};
}

/// These take fewer instructions when an operand is known, as in `maximum(x, 0)` or `x % 2`.
static bool gainsFromConstants(Operation &op) {
  return llvm::is_contained<const OpDefinition *>(
      {&arith::CmpF, &arith::RemF, &ops::Maximum, &ops::Minimum, &ops::Pow}, &op.getDefinition());
}

Values getOutlinedArguments(Operation &op) {
  DenseSet<Value> worthKnowing;
  op.walk([&](Operation &inner) {
    if (isSerialLoop(op) || gainsFromConstants(inner))
      for (Value operand : inner.getOperands()) {
        Operation *broadcast = getDefiningOp(operand, vector::Broadcast);
        worthKnowing.insert(broadcast ? broadcast->getOperand() : operand);
      }
  });
  Values arguments = getCapturedValues(op);
  llvm::erase_if(arguments, [&](Value value) {
    return getIntegerConstant(value) || (getFloatConstant(value) && worthKnowing.contains(value));
  });
  return arguments;
}

Outlined outlineClone(Operation &op, Context &context) {
  Values arguments = getOutlinedArguments(op);
  auto type = FunctionType::get(context, getTypes(arguments), getTypes(op.getResults()));
  Function function = Function::create(context, op.getLoc(), "", type);
  Builder builder(context);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  builder.setLoc(op.getLoc());
  IRMapping mapping;
  mapping.map(arguments, function.getBody().getArguments());
  for (Value value : getCapturedValues(op))
    if (!mapping.lookup(value))
      builder.insert(clone(*value.getDefiningOp(), mapping));
  builder.create(func::Return, builder.insert(clone(op, mapping)).getResults());
  return {function, arguments};
}

bool canFail(Function function) {
  bool found = false;
  function.walk([&](Operation &op) { found |= op.is(func::Call) || op.is(memref::Alloc); });
  return found;
}

Function SharedFunctions::add(Function function, Module &module, StringRef prefix) {
  // An error must name its own place in the source, which the text does not show.
  if (!canFail(function)) {
    std::string text;
    llvm::raw_string_ostream os(text);
    Printer(os).printSignatureAndBody(function);
    if (auto [twin, isNew] = byText.try_emplace(text, function); !isNew) {
      if (Observer *observer = module.getContext().observer)
        observer->notifyShared(function, twin->second);
      function.erase();
      return twin->second;
    }
  }
  function.setName((prefix + Twine(++count)).str());
  module.push_back(function);
  return function;
}

} // namespace toy
