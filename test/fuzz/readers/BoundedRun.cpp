// A run has fuel. Entering a block costs one unit, and making a tensor one for each element.
#include "test/fuzz/readers/BoundedRun.h"

#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "ch2/ir/Builder.h"
#include "ch3/StructOps.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"
#include "common/runtime/Print.h"

namespace toy {

constexpr OpDefinition Tick{"fuzz.tick", 0, 0};

static void addTicks(Block &block, Builder &builder, Location loc) {
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      addTicks(region.getBlock(), builder, loc);
  builder.setInsertionPointToStart(block);
  builder.setLoc(loc);
  builder.create(Tick, {}, {});
}

static double countElementsIn(Type type) {
  if (!isStruct(type))
    return double(countElements(type.cast<TensorType>().getShape()));
  double count = 0;
  for (Type field : getFieldTypes(type))
    count += countElementsIn(field);
  return count;
}

static double getCost(Execution &execution) {
  Operation &op = execution.getOp();
  if (op.is(memref::Alloc) || op.is(memref::Alloca) || op.is(memref::GetGlobal))
    return double(countElements(getShapeOf(op.getResult().getType())));
  if (op.is(ops::StructConstant))
    return countElementsIn(
        getTypeOfConstant(execution.getModule().getContext(), op.getAttr(attr::FieldValues)));
  if (!op.hasTrait(OnTensors) || !op.getDefinition().inferType)
    return 1;
  return countElementsIn(getTypeQuery(execution).inferType());
}

static bool touchesFiles(Module &module) {
  bool found = false;
  for (Function function : module.getFunctions()) {
    found |= function.getName() == calls::Load || function.getName() == calls::Save;
    function.walk([&](Operation &op) { found |= bool(op.getAttrs().get(attr::Path)); });
  }
  return found;
}

void runBounded(Module &module, Handlers handlers, Diagnostics &diagnostics) {
  Function main = module.lookup("main");
  if (!main || main.getNumArguments() > 0 || touchesFiles(module))
    return;
  for (Function function : module.getFunctions())
    if (Builder builder(module.getContext()); !function.isDeclaration())
      addTicks(function.getBody(), builder, main.getLoc());

  double fuel = 3000;
  handlers[&Tick] = [](Execution &) {};
  for (Handler &handler : llvm::make_second_range(handlers))
    handler = [&fuel, run = std::move(handler)](Execution &execution) {
      fuel -= getCost(execution);
      if (fuel < 0)
        fail("out of fuel");
      run(execution);
    };
  runtime::ScopedOutput output([](std::string_view) {});
  Effects effects;
  LogicalResult result = Interpreter(module, handlers, effects).run(main, diagnostics);
  if (takeLeakCount() != 0 && succeeded(result))
    diagnostics.error(main.getLoc(), "internal error: the compiled program leaks");
}

} // namespace toy
