// What a `?` takes on the device. A kernel's grid is fixed when it is compiled, so each thread
// strides through as many results as there turn out to be. And whether the nest goes to the device
// at all is a question for the run-time library.
#include "ch4/cloning/Cloning.h"
#include "ch5/passes/Outline.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/offload/Offload.h"

namespace toy {

/// Of one result, since one thread folds them all.
constexpr int64_t MaxTerms = 4096;

bool hasRunTimeExtents(Operation &op) { return isNest(op) && !Nest(op).isStatic(); }

static Value countTerms(LoopBuilder &b, Nest nest) {
  Value terms = b.index(1);
  for (auto [axis, extent] : llvm::enumerate(nest.getExtents()))
    if (nest.isReducing(axis))
      terms = b.multiply(terms, extent);
  return terms;
}

/// Whether `op` would have to wait for a copy if it ran on the host, and can run on the device.
static Value buildQuestion(LoopBuilder &b, Operation &op) {
  Value answers = b.index(0);
  for (Value used : getCapturedValues(op))
    if (used.getType().isa<MemRefType>())
      answers = b.add(answers, callWithBuffer(b, calls::GpuIsAhead, used, b.indexType).getResult());
  if (hasRunTimeExtents(op) && Nest(op).isReduction())
    answers =
        b.apply(arith::Select, {b.compare(Predicate::SLT, b.index(MaxTerms), countTerms(b, op)),
                                b.index(0), answers});
  return b.compare(Predicate::SLT, b.index(0), answers);
}

static Operation &buildBothSides(LoopBuilder &b, Operation &op) {
  Operation &branch = b.create(scf::If, buildQuestion(b, op), getTypes(op.getResults()));
  for (Region &side : branch.getRegions())
    b.buildRegion(side, {}, scf::Yield, [&](ArrayRef<Value>) {
      IRMapping mapping;
      return b.insert(clone(op, mapping)).getResults();
    });
  return branch;
}

Operation &keepOnBothSides(Operation &op, LoopBuilder &b) {
  b.setInsertionPoint(op);
  Operation *branch = nullptr;
  auto build = [&] { branch = &buildBothSides(b, op); };
  if (hasRunTimeExtents(op)) // To write nothing must not make the other side's copy stale.
    b.buildIf(b.compare(Predicate::SLT, b.index(0), b.getProduct(Nest(op).getResultExtents())),
              build);
  else
    build();
  b.replaceOp(op, branch->getResults());
  return *branch->getRegion(0).getBlock().begin();
}

/// `result` has an index for each parallel axis.
static Value buildResult(LoopBuilder &b, Nest nest, ArrayRef<Value> result) {
  auto buildTerm = [&](ArrayRef<Value> term) {
    ArrayRef<Value> rest = result;
    Values point;
    for (unsigned axis : llvm::seq(nest.getRank()))
      point.push_back(nest.isReducing(axis) ? term.consume_front() : rest.consume_front());
    return cloneBlockInline(b, nest.getBody(), point).front();
  };
  if (!nest.isReduction())
    return buildTerm({});
  Values extents;
  for (auto [axis, extent, limit] : llvm::enumerate(nest.getExtents(), nest.getSizes()))
    if (nest.isReducing(axis)) // The `min` shows the limit inside the kernel.
      extents.push_back(
          getIntegerConstant(extent) ? extent : b.min(extent, b.index(std::min(limit, MaxTerms))));
  Nest fold = b.buildNest(extents, nest.getElement().getType(), buildTerm);
  b.makeReducing(fold, Axes::below(extents.size()), nest.getCombiner());
  return fold->getResult();
}

/// Computes and stores the result at a row-major position.
static void storeResult(LoopBuilder &b, Nest nest, Value position) {
  Values extents = nest.getResultExtents();
  Shape steps = nest.getSteps();
  steps.resize(extents.size(), 1);
  Values result;
  Values place;
  for (auto [axis, offset] : llvm::enumerate(nest.getOffsets())) {
    Value stride = b.getProduct(ArrayRef(extents).drop_front(axis + 1));
    result.push_back(b.apply(arith::DivUI, {position, stride}));
    position = b.subtract(position, b.multiply(result.back(), stride));
    place.push_back(b.add(offset, b.multiply(result.back(), steps[axis])));
  }
  b.store(buildResult(b, nest, result), nest.getDestination(), place);
}

/// Often there is a limit, as `x[:n]` is no longer than `x`, and then fewer threads are enough.
Operation &spreadOverThreads(Nest nest, LoopBuilder &b) {
  constexpr int64_t EnoughThreads = 1 << 16;
  int64_t threads = std::min(countElements(nest.getResultSizes()), EnoughThreads);
  b.setInsertionPoint(*nest);
  Value count = b.getProduct(nest.getResultExtents());
  auto buildThread = [&](ArrayRef<Value> arguments) {
    b.buildFor(arguments.front(), count, threads, {}, [&](ArrayRef<Value> position) {
      storeResult(b, nest, position.front());
      return Values();
    });
    return Values{arguments.back()};
  };
  Values loop = b.buildFor(b.index(0), b.index(threads), 1, nest.getDestination(), buildThread);
  b.eraseOp(*nest);
  return *loop.front().getDefiningOp();
}

Values passSizesApart(Function kernel, ArrayRef<Value> arguments, LoopBuilder &host) {
  Block &body = kernel.getBody();
  LoopBuilder b(kernel);
  b.setLoc(kernel.getLoc());
  Values allSizes;
  for (auto [i, argument] : llvm::enumerate(arguments)) {
    Type type = argument.getType();
    if (!isDynamic(type))
      continue;
    Value parameter = body.getArgument(i);
    Values operands = {parameter, b.index(0)};
    for (Value size : LoopBuilder::getDynamic(type, host.getExtents(argument))) {
      allSizes.push_back(size);
      operands.push_back(body.addArgument(b.indexType));
    }
    b.setInsertionPoint(*std::prev(body.getTerminator().getIterator()));
    Operation &view = b.create(memref::View, operands, type);
    b.replaceAllUsesWith(parameter, view.getResult());
    b.setOperand(view.getOpOperands().front(), parameter);
    b.setType(parameter, MemRefType::get(b.getContext(), {}, getElementType(type)));
  }
  kernel.setType(getTypes(body.getArguments()), kernel.getType().getResults());
  return allSizes;
}

} // namespace toy
