// Along a long row, a whole block works on one result, and folds its threads' totals in half until
// one is left. Otherwise one thread does. If that is too few to fill a GPU, each result is cut into
// parts. There are no atomic additions, so the order, and every bit, is the same on each run.
#include "ch5/dialect/NestOps.h"
#include "ch5/recipes/Recipe.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {

static int64_t countReductionResults(Nest nest) { return countElements(nest.getResultSizes()); }

/// Whether a whole block works on each part of a result, and not one thread.
static bool usesTree(Nest nest) {
  // Across rows, threads for neighbouring results already read neighbouring addresses.
  constexpr int64_t Neighbours = 32;
  Machine anyMachine;
  Survey survey(nest, anyMachine);
  bool isAcrossRows = llvm::any_of(nest.getParallelAxes(), [&](unsigned axis) {
    return survey.getStride(survey.largest, axis) == 1;
  });
  return nest.countTerms() >= gpu::BlockSize / 4 &&
         (!isAcrossRows || countReductionResults(nest) < Neighbours);
}

int64_t countReductionParts(Nest nest) {
  constexpr int64_t EnoughThreads = 1 << 18;
  constexpr int64_t MinTurns = 32;   // Of each thread.
  constexpr int64_t MaxParts = 1024; // So few that the second kernel needs no parts of its own.
  int64_t threadsInPart = usesTree(nest) ? gpu::BlockSize : 1;
  int64_t parts =
      std::min(EnoughThreads / countReductionResults(nest), nest.countTerms() / MinTurns);
  return std::clamp<int64_t>(parts / threadsInPart, 1, MaxParts);
}

/// Folds every `step`th element of one result, from `first` on. That is a nest of its own, and like
/// any other in a kernel it will get plain loops.
static Value buildFold(KernelBuilder &k, Nest nest, Value result, Value first, int64_t step) {
  Shape kept = nest.getSizes();
  Shape reduced = kept;
  for (unsigned axis : llvm::seq(nest.getRank()))
    (nest.isReducing(axis) ? kept : reduced)[axis] = 1;
  int64_t length = nest.countTerms();
  Value turns = k.index(length / step);
  if (length % step != 0) {
    // Some threads have one turn fewer, so even a lone turn needs its loop.
    turns = k.apply(arith::DivUI, {k.subtract(k.index(length + step - 1), first), k.index(step)});
    turns = k.min(turns, k.index(length / step + 2));
  }
  Values place = k.delinearize(result, kept);
  Nest fold = k.buildNest(turns, nest.getElement().getType(), [&](ArrayRef<Value> turn) {
    Values indices = k.delinearize(k.add(first, k.multiply(turn.front(), step)), reduced);
    for (unsigned axis : nest.getParallelAxes())
      indices[axis] = place[axis];
    return k.buildAt(nest, nest.getElement(), indices);
  });
  k.makeReducing(fold, Axes::only(0), nest.getCombiner());
  return fold->getResult();
}

/// One thread folds each part of each result, and has nothing to hand to another.
static void buildFoldKernel(KernelBuilder &k, Nest nest, int64_t parts, Value out) {
  int64_t results = countReductionResults(nest);
  k.forEachThread(parts * results, [&](Value thread) {
    Values item = k.delinearize(thread, {parts, results});
    k.store(buildFold(k, nest, item[1], item[0], parts), out,
            k.add(k.multiply(item[1], parts), item[0]));
  });
}

/// A block folds each part of each result, and then joins the totals of its threads.
static void buildTreeKernel(KernelBuilder &k, Nest nest, int64_t parts, Value out) {
  Values block = k.getBlock({countReductionResults(nest), parts});
  Value thread = k.getThread();
  Value totals = k.allocateShared(gpu::BlockSize, getElementType(out.getType()));
  Value first = k.add(k.multiply(block[1], gpu::BlockSize), thread);
  k.store(buildFold(k, nest, block[0], first, parts * gpu::BlockSize), totals, thread);
  for (int64_t half = gpu::BlockSize / 2; half > 0; half /= 2) {
    k.barrier();
    k.ifInside(thread, half, [&] {
      Value mine = k.load(totals, thread);
      Value total = k.combine(nest.getCombiner(), mine, k.load(totals, k.add(thread, half)));
      if (half > 1)
        k.store(total, totals, thread);
      else
        k.store(total, out, k.add(k.multiply(block[0], parts), block[1]));
    });
  }
}

void buildReduceKernel(KernelBuilder &k, Nest nest) {
  int64_t parts = countReductionParts(nest);
  Type flat = MemRefType::get(k.getContext(), countReductionResults(nest) * parts,
                              getElementType(nest.getElement().getType()));
  Value out = k.createValue(memref::ReinterpretCast, nest.getDestination(), flat);
  if (usesTree(nest))
    buildTreeKernel(k, nest, parts, out);
  else
    buildFoldKernel(k, nest, parts, out);
}

} // namespace toy
