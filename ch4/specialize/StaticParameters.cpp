// Works backwards from each operand that a shape rule reads, through arithmetic and calls.
#include "ch4/specialize/StaticParameters.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Subscripts.h"
#include "ch2/ir/CallGraph.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

static Values getStaticOperands(Operation &op, const ShapeModels &models) {
  if (auto model = models.find(&op.getDefinition()); model != models.end())
    return op.getOperands(model->second.getFirstStaticOperand(op));
  static const OpTable<unsigned> FirstStaticOperand = {
      {&ops::Zeros, 0},  {&ops::Ones, 0},      {&ops::Range, 0}, {&ops::Load, 0},
      {&ops::Random, 1}, {&ops::ReshapeTo, 1}, {&ops::Dim, 1},   {&ops::Sum, 1},
      {&ops::Mean, 1},   {&ops::Max, 1},       {&ops::Min, 1},   {&ops::CheckWindow, 2}};
  if (!op.is(ops::Slice) && !op.is(ops::Update))
    return op.getOperands(FirstStaticOperand.lookup_or(&op.getDefinition(), op.getNumOperands()));

  Values bounds;
  for (const Subscript &subscript : getSubscripts(op)) {
    if (subscript.lower && !subscript.isDynamic())
      bounds.push_back(op.getOperand(*subscript.lower));
    if (subscript.upper)
      bounds.push_back(op.getOperand(*subscript.upper));
  }
  return bounds;
}

DenseSet<Value> findValuesNeededStatic(Module &module, const ShapeModels &models) {
  llvm::SetVector<Value> needed;
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) { needed.insert_range(getStaticOperands(op, models)); });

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

} // namespace toy
