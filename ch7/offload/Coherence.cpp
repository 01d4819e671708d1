// Which side holds a valid copy of a buffer depends on the path that the program took, so only the
// run-time library can know. The compiler's part is to announce each use that the host makes.
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Outline.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/offload/Offload.h"

namespace toy {

/// The calls that drive the device speak for themselves.
static bool callsHostLibrary(Operation &op) {
  return op.is(func::Call) && getCallee(op).isDeclaration() &&
         !calls::getName(op).starts_with(calls::GpuPrefix);
}

/// To take a read for a write costs only a copy, so a call writes unless it is known not to.
static bool libraryMayWrite(Operation &op) {
  return callsHostLibrary(op) && op.getNumOperands() > 0 &&
         !llvm::is_contained({calls::PrintTensor, calls::PrintConverted, calls::Save},
                             calls::getName(op));
}

/// The buffer that `op` writes, or null.
static Value getWritten(Operation &op) {
  if (op.is(memref::Store) || op.is(memref::Copy))
    return op.getOperand(op.is(memref::Copy) ? unsigned(CopyOp::To) : unsigned(StoreOp::Buffer));
  if (isNest(op))
    return Nest(op).getDestination();
  return libraryMayWrite(op) ? op.getOperand() : Value();
}

static void announceUses(Block &block, LoopBuilder &builder, const DenseSet<Type> &deviceTypes) {
  auto announce = [&](StringRef callee, Value value) {
    if (Value buffer = lookThroughViews(value); deviceTypes.contains(buffer.getType()))
      callWithBuffer(builder, callee, buffer);
  };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    builder.setInsertionPoint(op);
    Value written = getWritten(op);
    if (op.is(memref::Dealloc)) {
      announce(calls::GpuFreeing, op.getOperand());
    } else if (op.is(memref::Alloc)) {
      builder.setInsertionPointAfter(op);
      announce(calls::GpuAllocated, op.getResult());
    } else if (written || op.is(memref::Load) || isNest(op) || callsHostLibrary(op)) {
      for (Value value : getCapturedValues(op))
        announce(value == written ? calls::GpuHostWrites : calls::GpuHostReads, value);
    } else {
      for (Region &region : op.getRegions())
        announceUses(region.getBlock(), builder, deviceTypes);
    }
  }
}

void insertCoherenceCalls(Function function, const DenseSet<Type> &deviceTypes) {
  LoopBuilder builder(function);
  announceUses(function.getBody(), builder, deviceTypes);
  if (!function.isPrivate()) {
    builder.setInsertionPoint(function.getBody().getTerminator());
    builder.callRuntime(calls::GpuFinish, {});
  }
}

} // namespace toy
