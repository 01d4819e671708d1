// Exercise: write the softmax of each row as one kernel, whose threads share the work.
//
//   softmax(x)[j] = exp(x[j] - max(x)) / sum(exp(x - max(x)))
//
// A thread block of 256 threads takes one row, of 1 to 1,024 numbers. The kernel handed out is
// right, but each of its threads finds the maximum and the sum alone, and so loads the whole row
// twice. Yours may have 64 loads in a thread, counting those from shared memory. You will need
// allocateShared and barrier; ch7/offload/ReduceKernel.cpp uses both.
//
// There is no Toy program here. Give the length of a row, and the numbers on standard input:
//   seq 6 | build/bin/toyc-softmax 3
#include "docs/exercises/support/RowKernel.h"
#include "llvm/ADT/StringExtras.h"

using namespace toy;

/// Builds the body for each column of the row that falls to this thread.
static void forEachOwnColumn(KernelBuilder &k, int64_t columns,
                             function_ref<void(Value)> buildBody) {
  for (int64_t first = 0; first < columns; first += gpu::BlockSize) {
    Value column = k.add(k.getThread(), first);
    k.ifInside(column, columns, [&] { buildBody(column); });
  }
}

/// Gives every thread the maximum, or the sum, of the terms of all the columns.
static Value reduceRow(KernelBuilder &k, Combiner combiner, int64_t columns,
                       function_ref<Value(Value)> buildTerm) {
  auto buildTurn = [&](ArrayRef<Value> arguments) -> Values {
    return {k.combine(combiner, arguments[1], buildTerm(arguments[0]))};
  };
  return k.buildFor(k.index(0), k.index(columns), 1, k.getIdentity(combiner, k.f64), buildTurn)[0];
}

static void buildSoftmax(KernelBuilder &k, Value input, Value output, int64_t rows,
                         int64_t columns) {
  Value row = k.getBlock(rows).front();
  auto read = [&](Value column) { return k.load(input, {row, column}); };
  Value largest = reduceRow(k, Combiner::Max, columns, read);
  auto weigh = [&](Value column) {
    return k.apply(ops::Exp, k.apply(ops::Sub, {read(column), largest}));
  };
  Value total = reduceRow(k, Combiner::Sum, columns, weigh);
  forEachOwnColumn(k, columns, [&](Value column) {
    k.store(k.apply(ops::Div, {weigh(column), total}), output, {row, column});
  });
}

int main(int argc, char **argv) {
  int64_t columns = 0;
  if (argc == 2 && llvm::to_integer(argv[1], columns))
    return runRowKernel(buildSoftmax, columns);
  llvm::errs() << "usage: toyc-softmax COLUMNS < NUMBERS\n";
  return 2;
}
