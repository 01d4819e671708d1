// Along a long row, a whole block works on one result, and folds its threads' totals in half until
// one is left. Otherwise one thread does. If that is too few to fill a GPU, each result is cut into
// parts. There are no atomic additions, so the order, and every bit, is the same on each run.
#include "ch5/dialect/NestOps.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {

static std::optional<size_t> getAxis(Operation &nest) {
  auto axis = nest.getAttr(attr::Axis);
  return axis ? std::optional(axis.getValue()) : std::nullopt;
}

/// How many elements go into each result.
static int64_t getLength(Operation &nest) {
  Shape sizes = nest::getSizes(nest);
  std::optional<size_t> axis = getAxis(nest);
  return axis ? sizes[*axis] : countElements(sizes);
}

int64_t countReductionResults(Operation &nest) {
  return countElements(nest::getSizes(nest)) / getLength(nest);
}

static bool usesWholeBlocks(Operation &nest) {
  // Across rows, threads for neighbouring results already read neighbouring addresses.
  constexpr int64_t Neighbours = 32;
  std::optional<size_t> axis = getAxis(nest);
  bool isAlongRows = !axis || *axis == getContiguousAxis(nest);
  return getLength(nest) >= gpu::BlockSize / 4 &&
         (isAlongRows || countReductionResults(nest) < Neighbours);
}

int64_t countReductionParts(Operation &nest) {
  constexpr int64_t EnoughThreads = 1 << 18;
  constexpr int64_t MinTurns = 32;   // Of each thread.
  constexpr int64_t MaxParts = 1024; // So few that the second kernel needs no parts of its own.
  int64_t threadsInPart = usesWholeBlocks(nest) ? gpu::BlockSize : 1;
  int64_t parts = std::min(EnoughThreads / countReductionResults(nest), getLength(nest) / MinTurns);
  return std::clamp<int64_t>(parts / threadsInPart, 1, MaxParts);
}

/// Folds every `step`th element of one result, from `first` on.
static Value buildFold(KernelBuilder &k, Operation &nest, Value result, Value first, int64_t step) {
  Shape sizes = nest::getSizes(nest);
  std::optional<size_t> axis = getAxis(nest);
  if (axis)
    sizes[*axis] = 1;
  int64_t length = getLength(nest);
  Value turns =
      k.apply(arith::DivUI, {k.subtract(k.index(length + step - 1), first), k.index(step)});
  // Some threads have one turn fewer, so even a lone turn needs its loop.
  Range range = {k.index(0), turns, length / step + 2, /*isExact=*/false};
  if (length % step == 0)
    range = k.getRange(length / step);
  return buildFold(k, nest, range, [&](ArrayRef<Value> turn) {
    Value position = k.add(first, k.multiply(turn.front(), step));
    Values indices = k.delinearize(axis ? result : position, sizes);
    if (axis)
      indices[*axis] = position;
    return k.buildElement(nest.getBody(), indices);
  });
}

void buildReduceKernel(KernelBuilder &k, Operation &nest) {
  int64_t results = countReductionResults(nest);
  int64_t parts = countReductionParts(nest);
  Value out = k.createValue(memref::ReinterpretCast, nest.getOperand(),
                            MemRefType::get(k.getContext(), results * parts));
  if (!usesWholeBlocks(nest))
    return k.forEachThread(parts * results, [&](Value thread) {
      Values item = k.delinearize(thread, {parts, results});
      k.store(buildFold(k, nest, item[1], item[0], parts), out,
              k.add(k.multiply(item[1], parts), item[0]));
    });

  Values block = k.getBlock({results, parts});
  Value thread = k.getThread();
  Value totals = k.allocateShared(gpu::BlockSize);
  Value first = k.add(k.multiply(block[1], gpu::BlockSize), thread);
  k.store(buildFold(k, nest, block[0], first, parts * gpu::BlockSize), totals, thread);
  for (int64_t half = gpu::BlockSize / 2; half > 0; half /= 2) {
    k.barrier();
    k.ifInside(thread, half, [&] {
      Value mine = k.load(totals, thread);
      Value total = k.combine(nest, mine, k.load(totals, k.add(thread, half)));
      if (half > 1)
        k.store(total, totals, thread);
      else
        k.store(total, out, k.add(k.multiply(block[0], parts), block[1]));
    });
  }
}

} // namespace toy
