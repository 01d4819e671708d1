// Chooses what runs on the device, outlines it, and leaves a launch in its place.
#include "ch7/offload/Offload.h"

#include "ch2/ir/CallGraph.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Outline.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Emitter.h"
#include "ch7/offload/KernelBuilder.h"
#include "ch7/targets/Passes.h"

namespace toy {

bool isKernel(Function function) { return bool(function.getAttrs().get(gpu::BlocksAttr)); }

void callWithBuffer(LoopBuilder &builder, StringRef callee, Value buffer) {
  Context &context = builder.getContext();
  Type anyShape =
      MemRefType::get(context, TensorType::getUnranked(context, getElementType(buffer.getType())));
  builder.callRuntime(callee, builder.createValue(memref::Cast, buffer, anyShape));
}

namespace {

class Offloader {
public:
  Offloader(Module &module, int64_t threshold, size_t threadMemory)
      : module(module), threshold(threshold), threadMemory(threadMemory) {}

  void visit(Function function);

  DenseSet<Type> deviceTypes;

private:
  /// For each value that a block passes on, whether a kernel wrote it.
  using Written = SmallVector<bool>;
  /// Nests that could run on either side, by the buffer that each fills. Null once it has moved.
  using Movable = llvm::MapVector<Value, Operation *>;

  Written visit(Block &block, LoopBuilder &host);
  void visitInside(Operation &op, LoopBuilder &host, DenseSet<Value> &justWritten);
  void offloadMakers(Operation &user, LoopBuilder &host, Movable &movable);
  void offload(Operation &op, LoopBuilder &host);
  bool isWorthOffloading(Operation &op) const;
  bool fitsOnDevice(Operation &op, LoopBuilder &host) const;
  void declineAsSmall(Operation &op, LoopBuilder &host) const;
  void offloadCopy(Operation &copy, LoopBuilder &host);
  void offloadReduction(Nest nest, LoopBuilder &host);
  void launch(Operation &op, LoopBuilder &host);
  void passArgument(Value argument, Value output, LoopBuilder &host);

  Module &module;
  int64_t threshold;
  size_t threadMemory;
  SharedFunctions kernels;
  DenseMap<Function, Written> returned;
};

/// On the host, a nest that reads what a kernel has just written would wait for a copy. A launch
/// costs less, unless it is a tiny one whose result the host must wait for all the same. An inner
/// loop is left out, as it may have many turns for one copy.
bool followsKernel(Operation &op, const DenseSet<Value> &justWritten) {
  bool isCandidate = isNest(op)
                         ? Nest(op).getDestination() || Nest(op).countPoints() >= gpu::BlockSize
                         : findScatteredNest(op) != nullptr;
  return isCandidate && llvm::any_of(getCapturedValues(op),
                                     [&](Value used) { return justWritten.contains(used); });
}

/// A nest that reads no memory, such as `zeros`, can run on whichever side needs its result.
bool isWorthMoving(Operation &op) {
  return op.is(nest::ComputeInto) && Nest(op).isStatic() && getReads(op.getBody()).empty() &&
         Nest(op).countPoints() > gpu::BlockSize;
}

bool Offloader::fitsOnDevice(Operation &op, LoopBuilder &host) const {
  std::string misfit = explainMisfit(op, threadMemory);
  if (!misfit.empty())
    host.notifyDeclined("offload", op, misfit);
  return misfit.empty();
}

void Offloader::visit(Function function) {
  LoopBuilder host(function);
  returned[function] = visit(function.getBody(), host);
}

Offloader::Written Offloader::visit(Block &block, LoopBuilder &host) {
  DenseSet<Value> justWritten;
  Movable movable;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool isWanted = isWorthOffloading(op) || followsKernel(op, justWritten);
    if (isWanted && fitsOnDevice(op, host)) {
      offloadMakers(op, host, movable);
      if (op.is(nest::ComputeInto))
        justWritten.insert(Nest(op).getDestination());
      else if (findScatteredNest(op))
        justWritten.insert(op.getOperand(scf::ForOp::Inits));
      offload(op, host);
    } else if (!isWanted && isWorthMoving(op) && !movable.lookup(Nest(op).getDestination())) {
      movable[Nest(op).getDestination()] = &op;
    } else {
      if (!isWanted && isNest(op))
        declineAsSmall(op, host);
      visitInside(op, host, justWritten);
    }
  }
  for (auto [buffer, maker] : movable)
    if (maker)
      declineAsSmall(*maker, host);
  return llvm::map_to_vector(block.getTerminator().getOperands(0),
                             [&](Value value) { return justWritten.contains(value); });
}

/// What a kernel wrote in a region or in a callee is still on the device when it comes out.
void Offloader::visitInside(Operation &op, LoopBuilder &host, DenseSet<Value> &justWritten) {
  auto note = [&](const Written &written) {
    for (auto [result, isWritten] : llvm::zip(op.getResults(), written))
      if (isWritten)
        justWritten.insert(result);
  };
  for (Region &region : op.getRegions())
    note(visit(region.getBlock(), host));
  if (op.is(func::Call))
    note(returned.lookup(module.getCallee(op)));
}

void Offloader::offloadMakers(Operation &user, LoopBuilder &host, Movable &movable) {
  for (Value used : getCapturedValues(user))
    if (Operation *maker = movable.lookup(used); maker && fitsOnDevice(*maker, host)) {
      movable[used] = nullptr;
      offload(*maker, host);
    }
}

void Offloader::declineAsSmall(Operation &op, LoopBuilder &host) const {
  if (!Nest(op).isStatic())
    return host.notifyDeclined("offload", op, "a size is found only at run time");
  host.notifyDeclined("offload", op, "its size is within --offload-above=" + Twine(threshold));
}

void Offloader::offload(Operation &op, LoopBuilder &host) {
  host.setInsertionPoint(op);
  if (op.is(memref::Copy))
    offloadCopy(op, host);
  else if (isBoundedNest(op))
    launch(spreadOverThreads(op, host), host);
  else if (isNest(op) && Nest(op).isReduction() && !isWorthSlabs(op))
    offloadReduction(op, host);
  else
    launch(findScatteredNest(op) ? splitScatter(op, host) : op, host);
}

/// A large buffer probably lives on the device, so a fixed part of one, such as the border of a
/// stencil, is written there too, however small it is.
bool Offloader::isWorthOffloading(Operation &op) const {
  if (op.getAttrs().get(LaunchAttr))
    return true;
  if (Operation *nest = findScatteredNest(op))
    return isWorthOffloading(*nest);
  if (isBoundedNest(op)) // It may be far smaller than its limits, so it only follows a kernel.
    return false;
  auto isFixed = [](Value offset) { return getIntegerConstant(offset).has_value(); };
  auto isLarge = [&](Value buffer) {
    return countElements(getShapeOf(buffer.getType())) > threshold;
  };
  if (!isNest(op))
    return op.is(memref::Copy) && isLarge(op.getOperand());
  Nest nest(op);
  return nest.countPoints() > threshold ||
         (nest.getDestination() && isLarge(nest.getDestination()) &&
          llvm::all_of(nest.getOffsets(), isFixed));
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
  host.notifyChosen("offload", op);
  host.replaceOp(op, ArrayRef(outputs).take_front(op.getNumResults()));
}

void Offloader::passArgument(Value argument, Value output, LoopBuilder &host) {
  Type type = argument.getType();
  if (type.isa<MemRefType>()) {
    deviceTypes.insert(type);
    return callWithBuffer(host, argument == output ? calls::GpuPassOutput : calls::GpuPassInput,
                          argument);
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
  Offloader offloader(module, threshold, threadMemory);
  for (Function function : hostFunctions)
    offloader.visit(function);
  for (Function function : hostFunctions)
    insertCoherenceCalls(function, offloader.deviceTypes);
}

Pass createOffloadPass(int64_t threshold, size_t threadMemory) {
  return {"offload", Pass::Required, "Turns launches and large nests into GPU kernels",
          [=](Module &module) { offload(module, threshold, threadMemory); }, Pass::Converts};
}

} // namespace toy
