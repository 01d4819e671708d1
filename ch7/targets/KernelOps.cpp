// Defines toy.launch, toy.thread and toy.grid, with their shape rules.
#include "ch7/targets/KernelOps.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch2/ir/Verifier.h"
#include "ch7/targets/Sides.h"

namespace toy {

static unsigned getFirstSize(Operation &launch) {
  return launch.getNumOperands() - launch.getInteger("grid");
}

static void verifyLaunch(Operation &op) {
  requireAttr<StringAttr>(op, "callee");
  int64_t rank = requireAttr<IntegerAttr>(op, "grid").getValue();
  require(rank >= 1 && rank <= std::min(3U, op.getNumOperands()), "needs a grid of 1 to 3 axes");
  Function kernel = getCallee(op);
  require(kernel && getTarget(kernel) == Target::Kernel, "needs a kernel as its callee");

  SmallVector<Type> operands = getTypes(op.getOperands());
  ArrayRef<Type> results = kernel.getType().getResults();
  auto areTensors = [](ArrayRef<Type> types) {
    return llvm::all_of(types, [](Type type) { return type.isa<TensorType>(); });
  };
  require(areCompatible(ArrayRef(operands).drop_back(rank), kernel.getType().getInputs()) &&
              op.getNumResults() == results.size(),
          "does not match the type of its kernel");
  require(areTensors(ArrayRef(operands).take_back(rank)) && areTensors(results) &&
              areTensors(getTypes(op.getResults())),
          "needs tensors for its grid and its result");
}

static void verifyThread(Operation &op) {
  require(getTarget(op.getParentFunction()) == Target::Kernel, "can stand only in a kernel");
}

namespace ops {
const OpDefinition Launch{"toy.launch", atLeast(1), {0, 1}, CallLike, verifyLaunch};
const OpDefinition Thread{"toy.thread", 1, 1, Pure | OnTensors, verifyThread};
const OpDefinition Grid{"toy.grid", 0, {0, 1}, Pure, nullptr, nullptr, 1};
} // namespace ops

Shape getGrid(Operation &launch) {
  SmallVector<OperandInfo, 4> sizes;
  for (Value size : launch.getOperands(getFirstSize(launch)))
    sizes.push_back({getShape(size), getScalarConstant(size)});
  return ShapeQuery(launch, sizes).getDimensions(0);
}

/// The grid, and then what one thread returns.
static Type inferLaunch(Operation &op) {
  Shape shape = getGrid(op);
  Function kernel = getCallee(op);
  if (op.getNumResults() == 0)
    return {};
  auto returned = kernel.getType().getResults().front().cast<TensorType>();
  if (!returned.isRanked())
    return returned;
  llvm::append_range(shape, returned.getShape());
  checkShapeLimits(shape);
  return TensorType::get(kernel.getContext(), shape);
}

static Type inferThread(Operation &op) {
  ShapeQuery(op).getStaticInteger(0, "the axis of 'thread'");
  return op.getOperand(0).getType();
}

void addKernelShapeModels(ShapeModels &models) {
  models[&ops::Launch] = {getFirstSize, inferLaunch};
  models[&ops::Thread] = {[](Operation &) { return 0U; }, inferThread};
}

} // namespace toy
