// A kernel's grid is fixed when it is compiled, and a nest with a `?` has no fixed size. But often
// there is a limit, as `x[:n]` is no longer than `x`. Such a nest gets a thread for each result
// that it could have, and those that are not needed do nothing.
#include "ch4/cloning/Cloning.h"
#include "ch5/passes/Outline.h"
#include "ch7/offload/Offload.h"

#include <cmath>

namespace toy {

bool isBoundedNest(Operation &op) {
  constexpr int64_t MaxResults = 1 << 20;
  constexpr int64_t MaxTerms = 4096; // One thread folds them all.
  if (!op.is(nest::ComputeInto) || Nest(op).isStatic())
    return false;
  Nest nest(op);
  double results = 1;
  double terms = 1;
  for (auto [axis, size] : llvm::enumerate(nest.getSizes()))
    (nest.isReducing(axis) ? terms : results) *= size == Dynamic ? INFINITY : double(size);
  // A buffer that is filled bit by bit, such as a gradient's tape, is written by the host too.
  bool isPiecemeal = isDynamic(nest.getDestination().getType()) &&
                     !llvm::all_of(nest.getOffsets(), [](Value offset) {
                       return getIntegerConstant(offset).has_value();
                     });
  return results <= MaxResults && terms <= MaxTerms && !isPiecemeal;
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
      extents.push_back(getIntegerConstant(extent) ? extent : b.min(extent, b.index(limit)));
  Nest fold = b.buildNest(extents, nest.getElement().getType(), buildTerm);
  b.makeReducing(fold, Axes::below(extents.size()), nest.getCombiner());
  return fold->getResult();
}

Operation &spreadOverThreads(Nest nest, LoopBuilder &b) {
  Shape limits = nest.getResultSizes();
  Shape steps = nest.getSteps();
  steps.resize(limits.size(), 1);
  auto buildThread = [&](ArrayRef<Value> arguments) {
    Values result = b.delinearize(arguments.front(), limits);
    Value isSpare;
    Values place;
    for (auto [index, extent, offset, step] :
         llvm::zip(result, nest.getResultExtents(), nest.getOffsets(), steps)) {
      if (!getIntegerConstant(extent))
        isSpare = b.either(isSpare, b.compare(Predicate::UGE, index, extent));
      place.push_back(b.add(offset, b.multiply(index, step)));
    }
    auto store = [&] { b.store(buildResult(b, nest, result), nest.getDestination(), place); };
    if (isSpare)
      b.buildIf(isSpare, [] {}, store);
    else
      store();
    return Values{arguments.back()};
  };
  b.setInsertionPoint(*nest);
  Values loop =
      b.buildFor(b.index(0), b.index(countElements(limits)), 1, nest.getDestination(), buildThread);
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
