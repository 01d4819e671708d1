// Bug hunt: this kernel gives the right answer for some rows, and the wrong one for others.
//
// It computes running sums: element j of a row becomes the sum of elements 0 to j. A block takes
// one row, and has a thread for each element. In the first round each thread adds in the element 1
// place to its left, then the one 2 places to its left, then 4, and after eight rounds it has all.
//
// There is no Toy program here. The numbers come from standard input, 256 to a row:
//   seq 512 | build/bin/toyc-running-sum
#include "ch7/offload/KernelBuilder.h"
#include "ch7/runtime/GpuRuntime.h"

#include <iostream>
#include <iterator>

using namespace toy;

static void buildRunningSum(KernelBuilder &k, Value input, Value output, int64_t rows) {
  Value row = k.getBlock(rows).front();
  Value thread = k.getThread();
  Value sums = k.allocateShared(gpu::BlockSize, ElementType::F64);
  k.store(k.load(input, {row, thread}), sums, thread);

  for (int64_t distance = 1; distance < gpu::BlockSize; distance *= 2) {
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

// There is no bug below. It does by hand what `offload` and the host's code do for a program.

static DeviceModule compileKernel(int64_t rows) {
  Context context;
  Module module(context);
  Type matrix = MemRefType::get(context, {rows, gpu::BlockSize}, ElementType::F64);
  Function kernel = Function::create(context, {}, "running_sum",
                                     FunctionType::get(context, {matrix, matrix}, {}));
  kernel.addEntryBlock();
  module.push_back(kernel);

  KernelBuilder k(kernel);
  k.setInsertionPointToEnd(kernel.getBody());
  buildRunningSum(k, kernel.getBody().getArgument(0), kernel.getBody().getArgument(1), rows);
  k.create(func::Return);
  return extractKernels(module);
}

static GpuRuntime::Buffer getBytes(std::vector<double> &numbers) {
  return {reinterpret_cast<char *>(numbers.data()), numbers.size() * sizeof(double)};
}

static void runKernel(std::vector<double> &input, std::vector<double> &output) {
  DeviceModule kernels = compileKernel(int64_t(input.size()) / gpu::BlockSize);
  GpuRuntime gpu(createSimulator());
  gpu.load(kernels);
  gpu.noteAllocated(getBytes(output));
  gpu.passBuffer(getBytes(input), /*isWritten=*/false);
  gpu.passBuffer(getBytes(output), /*isWritten=*/true);
  gpu.launch("running_sum");
  gpu.prepareForHost(getBytes(output), /*isWritten=*/false);
}

int main() {
  try {
    std::vector<double> input(std::istream_iterator<double>(std::cin), {});
    if (input.empty() || input.size() % gpu::BlockSize != 0)
      fail("standard input must hold rows of 256 numbers");
    std::vector<double> output(input.size());
    runKernel(input, output);
    for (auto [i, sum] : llvm::enumerate(output))
      std::cout << sum << ((i + 1) % gpu::BlockSize == 0 ? '\n' : ' ');
    return 0;
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
