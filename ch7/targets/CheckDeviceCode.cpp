// These checks run for every target, so that a program that works on the CPU works on a GPU.
#include "ch2/dialect/Ops.h"
#include "ch3/StructTypes.h"
#include "ch4/grad/Tape.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"
#include "ch7/targets/Sides.h"

namespace toy {

static LogicalResult checkThreadAxes(Operation &launch, Function kernel, Diagnostics &diagnostics) {
  Shape grid = getGrid(launch);
  Operation *bad = nullptr;
  double axis = 0;
  kernel.walk([&](Operation &op) {
    if (bad || !op.is(ops::Thread))
      return;
    axis = getScalarConstant(op.getOperand()).value_or(0);
    if (axis < -double(grid.size()) || axis >= double(grid.size()))
      bad = &op;
  });
  if (!bad)
    return success();
  return diagnostics
      .error(bad->getLoc(), "'thread' has no axis " + formatNumber(axis) + " in a grid of shape " +
                                formatShape(grid))
      .note(launch.getLoc(), "the kernel is launched here");
}

/// A slice only points into what it is taken from, and control flow only passes tensors on.
static bool computesLargeTensor(Operation &op) {
  constexpr int64_t MaxElements = 4096; // A thread's own memory is small.
  return op.hasTrait(OnTensors) && op.getNumResults() == 1 && !op.is(ops::Slice) &&
         !op.is(ops::Cast) && countElements(getShape(op.getResult())) > MaxElements;
}

static bool hasDynamicSize(Value value) {
  return value.getType().isa<TapeType>() || getContents(value.getType()).hasDynamicSize;
}

/// Why a device cannot run `op`, or nothing.
static std::string explainBadSize(Operation &op) {
  if (op.is(ops::CheckSize) || llvm::any_of(op.getResults(), hasDynamicSize))
    return "device code computes only static shapes, but this has a size that is known only when "
           "the program runs";
  if (computesLargeTensor(op))
    return "device code computes a tensor of shape " + formatShape(getShape(op.getResult())) +
           ", which is over the limit of 4,096 elements";
  return "";
}

static LogicalResult checkSizes(Function function, const CallGraph &graph,
                                Diagnostics &diagnostics) {
  for (Operation *call : graph.getCallsTo(function))
    if (call->is(ops::Launch) && llvm::any_of(call->getOperands(), hasDynamicSize))
      return diagnostics.error(call->getLoc(),
                               "device code takes only static shapes, but this launch passes a "
                               "size that is known only when the program runs");
  Operation *first = nullptr;
  function.walk(
      [&](Operation &op) { first = !first && !explainBadSize(op).empty() ? &op : first; });
  if (!first)
    return success();

  Diagnostic &error = diagnostics.error(first->getLoc(), explainBadSize(*first));
  while (getTarget(function) != Target::Host && !graph.getCallsTo(function).empty()) {
    Operation *call = graph.getCallsTo(function).front();
    error.note(call->getLoc(), "in the call to " + function.getName());
    function = call->getParentFunction();
  }
  return failure();
}

/// All device code is inlined, and each function of a chain can double its size.
static LogicalResult checkInlinedSizes(const CallGraph &graph, Diagnostics &diagnostics) {
  constexpr size_t MaxOperations = 500'000;
  DenseMap<Function, size_t> sizes;
  for (Function function : graph.getBottomUpOrder()) {
    if (getSide(getTarget(function)) != Side::Device)
      continue;
    size_t size = countOperations(function.getBody());
    for (Operation *call : graph.getCallsIn(function))
      size += sizes.lookup(getCallee(*call));
    if (size > MaxOperations)
      return diagnostics.error(function.getLoc(),
                               "with its calls inlined, '" + getSourceName(function) +
                                   "' is over the limit of 500,000 operations for device code");
    sizes[function] = size;
  }
  return success();
}

/// Stops at the first fault: a large tensor makes others, and a kernel may have many clones.
static void checkDeviceCode(Module &module, Diagnostics &diagnostics) {
  CallGraph graph(module);
  if (failed(checkInlinedSizes(graph, diagnostics)))
    return;
  for (Function function : module.getFunctions()) {
    if (getSide(getTarget(function)) != Side::Device)
      continue;
    if (failed(checkSizes(function, graph, diagnostics)))
      return;
    for (Operation *call : graph.getCallsTo(function))
      if (call->is(ops::Launch) && failed(checkThreadAxes(*call, function, diagnostics)))
        return;
  }
}

Pass createCheckDeviceCodePass(Diagnostics &diagnostics) {
  return {"check-device-code", Pass::Required, "Checks the limits on device code",
          [&](Module &module) { checkDeviceCode(module, diagnostics); }};
}

} // namespace toy
