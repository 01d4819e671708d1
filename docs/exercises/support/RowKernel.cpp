// Does by hand what `offload` and the host's code do for a program.
#include "docs/exercises/support/RowKernel.h"

#include "ch7/runtime/GpuRuntime.h"

#include <iostream>
#include <iterator>

namespace toy {

static int64_t countLoads(Block &block) {
  int64_t loads = 0;
  for (Operation &op : block) {
    loads += op.is(memref::Load) ? 1 : 0;
    if (op.getRegions().empty())
      continue;
    std::optional<int64_t> turns = op.is(scf::For) ? getTripCount(op) : std::nullopt;
    if (!turns && !op.is(scf::If))
      fail("a loop needs constant bounds here, so that its loads can be counted");
    for (Region &region : op.getRegions())
      loads += turns.value_or(1) * countLoads(region.getBlock());
  }
  return loads;
}

static DeviceModule compileKernel(RowKernel build, int64_t rows, int64_t columns) {
  Context context;
  Module module(context);
  Type matrix = MemRefType::get(context, {rows, columns}, ElementType::F64);
  Function kernel =
      Function::create(context, {}, "rows", FunctionType::get(context, {matrix, matrix}, {}));
  kernel.addEntryBlock();
  module.push_back(kernel);

  KernelBuilder k(kernel);
  k.setInsertionPointToEnd(kernel.getBody());
  build(k, kernel.getArgument(0), kernel.getArgument(1), rows, columns);
  k.create(func::Return);
  std::cerr << "loads by one thread: " << countLoads(kernel.getBody()) << '\n';
  return extractKernels(module);
}

static GpuRuntime::Buffer getBytes(std::vector<double> &numbers) {
  return {reinterpret_cast<char *>(numbers.data()), numbers.size() * sizeof(double)};
}

static std::vector<double> launch(DeviceModule kernels, std::vector<double> &input) {
  std::vector<double> output(input.size());
  GpuRuntime gpu(createSimulator());
  gpu.begin(std::make_shared<LoadedKernels>(gpu.getDevice().load(kernels)));
  gpu.noteAllocated(getBytes(output));
  gpu.passBuffer(getBytes(input), /*isWritten=*/false);
  gpu.passBuffer(getBytes(output), /*isWritten=*/true);
  gpu.launch("rows");
  gpu.prepareForHost(getBytes(output), /*isWritten=*/false);
  return output;
}

int runRowKernel(RowKernel build, int64_t columns) {
  try {
    std::vector<double> input(std::istream_iterator<double>(std::cin), {});
    if (columns < 1 || input.empty() || input.size() % columns != 0)
      fail("standard input must hold rows of " + std::to_string(columns) + " numbers");
    std::vector<double> output =
        launch(compileKernel(build, std::ssize(input) / columns, columns), input);
    for (auto [i, number] : llvm::enumerate(output))
      std::cout << number << ((i + 1) % columns == 0 ? '\n' : ' ');
    return 0;
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

} // namespace toy
