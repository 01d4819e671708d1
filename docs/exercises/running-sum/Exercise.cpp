// Bug hunt: this kernel gives the right answer for some rows, and the wrong one for others.
//
// It computes running sums: element j of a row becomes the sum of elements 0 to j. A thread block
// takes one row, and has a thread for each element. In the first round each thread adds in the
// element 1 place to its left, then the one 2 places to its left, then 4, and after eight rounds it
// has all.
//
// There is no Toy program here. The numbers come from standard input, 256 to a row:
//   seq 512 | build/bin/toyc-running-sum
#include "docs/exercises/support/RowKernel.h"

using namespace toy;

static void buildRunningSum(KernelBuilder &k, Value input, Value output, int64_t rows,
                            int64_t columns) {
  Value row = k.getBlock(rows).front();
  Value thread = k.getThread();
  Value sums = k.allocateShared(columns, ElementType::F64);
  k.store(k.load(input, {row, thread}), sums, thread);

  for (int64_t distance = 1; distance < columns; distance *= 2) {
    k.barrier();
    // A thread with nothing that far to its left reads element 0, and then adds nothing.
    Value isNearEdge = k.compare(Predicate::SLT, thread, k.index(distance));
    Value left = k.apply(arith::Select, {isNearEdge, k.index(0), k.add(thread, -distance)});
    Value term = k.apply(arith::Select, {isNearEdge, k.number(0), k.load(sums, left)});
    Value total = k.apply(ops::Add, {k.load(sums, thread), term});
    k.store(total, sums, thread);
  }
  k.store(k.load(sums, thread), output, {row, thread});
}

int main(int, char **) { return runRowKernel(buildRunningSum, gpu::BlockSize); }
