// Defines toy.launch, toy.thread and toy.grid, with their type rules.
#include "ch7/targets/KernelOps.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch2/ir/Verifier.h"
#include "ch7/targets/Sides.h"

namespace toy {

static unsigned getFirstSize(Operation &launch) {
  return launch.getNumOperands() - launch.get(attr::GridRank);
}

static void verifyLaunch(Operation &op) {
  requireAttr(op, attr::Callee);
  int64_t rank = requireAttr(op, attr::GridRank).getValue();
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

Shape getGrid(Operation &launch) { return TypeQuery(launch).getDimensions(getFirstSize(launch)); }

Shape getGridSizes(Operation &grid) {
  return Shape(llvm::map_range(grid.getAttr(attr::Sizes).getValue(),
                               [](Attribute size) { return size.cast<IntegerAttr>().getValue(); }));
}

/// The grid, and then what one thread returns. The kernel has been specialised by now.
static Type inferLaunch(const TypeQuery &query) {
  Shape shape = query.getDimensions(getFirstSize(query.op));
  if (query.op.getNumResults() == 0)
    return {};
  auto returned = getCallee(query.op).getType().getResults().front().cast<TensorType>();
  if (!returned.isRanked())
    return returned;
  llvm::append_range(shape, returned.getShape());
  return query.getTensorType(shape, returned.getElementType());
}

static Type inferThread(const TypeQuery &query) {
  query.getStaticInteger(0, "the axis of 'thread'");
  return query.getTensorType({});
}

namespace ops {

const OpDefinition Launch{
    .name = "toy.launch",
    .operands = atLeast(1),
    .results = {0, 1},
    .traits = CallLike,
    .verify = verifyLaunch,
    .needsStatic = [](Operation &op, unsigned operand) { return operand >= getFirstSize(op); },
    .inferType = inferLaunch};

const OpDefinition Thread{.name = "toy.thread",
                          .operands = 1,
                          .traits = Pure | OnTensors,
                          .verify = verifyThread,
                          .builtin = "thread",
                          .help = "thread(axis): in a kernel, this thread's place in the grid",
                          .needsStatic = staticFrom<0>,
                          .inferType = inferThread};

const OpDefinition Grid{.name = "toy.grid", .results = {0, 1}, .traits = Pure, .regions = 1};

} // namespace ops

} // namespace toy
