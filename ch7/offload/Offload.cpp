// Outlines what is to run on the device, and leaves a launch in its place.
#include "ch7/offload/Offload.h"

#include "ch2/ir/CallGraph.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Outline.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Emitter.h"
#include "ch7/offload/KernelBuilder.h"
#include "ch7/targets/Passes.h"

namespace toy {

Operation &callWithBuffer(LoopBuilder &builder, StringRef callee, Value buffer,
                          ArrayRef<Type> results) {
  Context &context = builder.getContext();
  Type anyShape =
      MemRefType::get(context, TensorType::getUnranked(context, getElementType(buffer.getType())));
  return builder.callRuntime(callee, builder.createValue(memref::Cast, buffer, anyShape), {},
                             results);
}

namespace {

class Offloader {
public:
  explicit Offloader(Module &module) : module(module) {}

  void carryOut(const Decision &decision, Operation &op, LoopBuilder &host);

  DenseSet<Type> deviceTypes;

private:
  void offload(Operation &op, LoopBuilder &host);
  void offloadCopy(Operation &copy, LoopBuilder &host);
  void offloadReduction(Nest nest, LoopBuilder &host);
  void launch(Operation &op, LoopBuilder &host);
  void passArgument(Value argument, Value output, LoopBuilder &host);

  Module &module;
  SharedFunctions kernels;
};

void Offloader::carryOut(const Decision &decision, Operation &op, LoopBuilder &host) {
  if (decision.place == Place::Host)
    return host.notifyDeclined("offload", op, decision.whyHost);
  bool isCertain = decision.place == Place::Device;
  host.notifyChosen("offload", op, isCertain ? "" : ", whenever its data is there");
  offload(isCertain ? op : keepOnBothSides(op, host), host);
}

void Offloader::offload(Operation &op, LoopBuilder &host) {
  host.setInsertionPoint(op);
  if (op.is(memref::Copy))
    offloadCopy(op, host);
  else if (hasRunTimeExtents(op))
    launch(spreadOverThreads(op, host), host);
  else if (isNest(op) && Nest(op).isReduction() && !isWorthSlabs(op))
    offloadReduction(op, host);
  else
    launch(findScatteredNest(op) ? splitScatter(op, host) : op, host);
}

void Offloader::offloadCopy(Operation &copy, LoopBuilder &host) {
  ArrayRef<int64_t> shape = getShapeOf(copy.getOperand(CopyOp::From).getType());
  Nest nest = host.buildNest(
      host.getIndices(shape), host.getWholeWindow(copy.getOperand(CopyOp::To)),
      [&](ArrayRef<Value> indices) { return host.load(copy.getOperand(CopyOp::From), indices); });
  host.eraseOp(copy);
  launch(*nest, host);
}

/// A kernel can only write to a buffer, and its blocks cannot wait for one another. So a scalar
/// result goes through a buffer, and partial results are combined by a second kernel.
void Offloader::offloadReduction(Nest nest, LoopBuilder &host) {
  bool isScalar = !nest.getDestination();
  Shape partial = nest.getResultSizes();
  partial.push_back(countReductionParts(nest));
  ElementType type = getElementType(nest.getElement().getType());
  Value result = isScalar ? host.allocate(memref::Alloc, {}, type) : nest.getDestination();
  Value parts =
      partial.back() > 1 ? host.allocate(memref::Alloc, host.getIndices(partial), type) : result;
  Combiner combiner = nest.getCombiner();
  launch(*host.redirect(nest, parts), host);

  host.setInsertionPoint(*nest);
  if (parts != result) {
    Nest second =
        host.buildNest(host.getIndices(partial), host.getWholeWindow(result),
                       [&](ArrayRef<Value> indices) { return host.load(parts, indices); });
    host.makeReducing(second, Axes::only(partial.size() - 1), combiner);
    launch(*second, host);
    host.setInsertionPoint(*nest);
    host.create(memref::Dealloc, parts);
  }
  if (isScalar) {
    host.replaceAllUsesWith(nest->getResult(), host.load(result, {}));
    host.create(memref::Dealloc, result);
  }
  host.eraseOp(*nest);
}

/// `kernel` holds just the nest or the launch loop. Replaces that by what one thread does.
void scheduleKernel(Function kernel) {
  KernelBuilder k(kernel);
  Operation &exit = kernel.getBody().getTerminator();
  Operation &op = *std::prev(exit.getIterator());
  k.setInsertionPoint(op);
  if (!isNest(op))
    k.forEachThread(getTripCount(op).value_or(0),
                    [&](Value thread) { buildLaunchedThread(k, op, thread); });
  else if (isWorthSlabs(op))
    buildMatMulKernel(k, op);
  else if (Nest(op).isReduction())
    buildReduceKernel(k, op);
  else
    Emitter(k, op, getSchedule(op), getTarget(op)).emit(k.getBox(op));
  k.create(func::Return);
  k.eraseOp(exit);
  k.eraseOp(op);
  kernel.setType(kernel.getType().getInputs(), {});
  schedule(kernel); // For the nests inside a launched kernel.
}

void Offloader::launch(Operation &op, LoopBuilder &host) {
  Values outputs =
      op.is(scf::For) ? op.getOperands(scf::ForOp::Inits) : Values{Nest(op).getDestination()};
  if (isNest(op) && !Nest(op).isReduction()) {
    if (getSchedule(op).inner.empty())
      setSchedule(op, chooseKernelSchedule(op), host);
    checkSchedule(op);
    host.notifyChosen("schedule", op, "", &op);
  }
  auto [kernel, arguments] = outlineClone(op, module.getContext());
  host.setInsertionPoint(op);
  arguments.append(passSizesApart(kernel, arguments, host));
  scheduleKernel(kernel);

  for (Value argument : arguments)
    passArgument(argument, outputs.empty() ? Value() : outputs.front(), host);
  host.callRuntime(calls::GpuLaunch, {}, kernels.add(kernel, module, "kernel_").getName());
  host.replaceOp(op, ArrayRef(outputs).take_front(op.getNumResults()));
}

void Offloader::passArgument(Value argument, Value output, LoopBuilder &host) {
  Type type = argument.getType();
  if (type.isa<MemRefType>()) {
    deviceTypes.insert(type);
    callWithBuffer(host, argument == output ? calls::GpuPassOutput : calls::GpuPassInput, argument);
    return;
  }
  if (type == host.i1)
    argument = host.apply(arith::Select, {argument, host.index(1), host.index(0)});
  else if (type == host.i64)
    argument = host.createValue(arith::IndexCast, argument, host.indexType);
  if (isFloat(type))
    host.callRuntime(type == host.f64 ? calls::GpuPassNumber : calls::GpuPassF32, argument);
  else
    host.callRuntime(calls::GpuPassIndex, argument);
}

} // namespace

static void offload(Module &module, int64_t threshold, size_t threadMemory) {
  std::vector<Function> hostFunctions = CallGraph(module).getBottomUpOrder();
  llvm::erase_if(hostFunctions, [](Function function) { return function.isDeclaration(); });
  DenseMap<Function, Placement> placements = choosePlaces(hostFunctions, threshold, threadMemory);
  Offloader offloader(module);
  for (Function function : hostFunctions) {
    LoopBuilder host(function);
    for (const auto &[op, decision] : placements[function])
      offloader.carryOut(decision, *op, host);
  }
  for (Function function : hostFunctions)
    insertCoherenceCalls(function, offloader.deviceTypes);
}

Pass createOffloadPass(int64_t threshold, size_t threadMemory) {
  return {"offload", Pass::Required, "Turns launches and large nests into GPU kernels",
          [=](Module &module) { offload(module, threshold, threadMemory); }, Pass::Converts};
}

} // namespace toy
