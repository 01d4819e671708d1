// Runs toy.launch, toy.grid and toy.thread. Only --check-passes stops early enough to need these.
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/tools/Tools7.h"

#include <cmath>

namespace toy {

/// Runs a thread at each point of `grid`, and stacks what they return.
static void runThreads(Execution &e, ArrayRef<int64_t> grid,
                       function_ref<RuntimeValues(const RuntimeValues &point)> runThread) {
  std::vector<double> elements;
  Shape shape(grid);
  ElementType type = ElementType::F64;

  for (int64_t thread = 0; thread < countElements(grid); ++thread) {
    RuntimeValues point;
    for (auto [size, stride] : llvm::zip(grid, getStrides(grid)))
      point.push_back({.number = double(thread / stride % size)});
    for (const RuntimeValue &returned : runThread(point)) {
      llvm::append_range(elements, getElements(returned));
      type = returned.type;
      if (thread == 0)
        llvm::append_range(shape, getShape(returned));
    }
  }
  if (e.getOp().getNumResults() == 0)
    return;
  // With no threads, only the type can say what they would have returned.
  if (auto stated = e.getOp().getResult().getType().cast<TensorType>(); stated.isRanked())
    std::tie(shape, type) = std::pair(Shape(stated.getShape()), stated.getElementType());
  e.result() = convert(makeTensor(shape, elements), type);
}

static void runLaunch(Execution &e, RuntimeValues &current) {
  size_t rank = e.getOp().get(attr::GridRank);
  Shape grid = getTypeQuery(e).getDimensions(e.size() - rank);
  RuntimeValues arguments = e.takeFrom(0);
  arguments.pop_back_n(rank);
  runThreads(e, grid, [&](const RuntimeValues &point) {
    current = point;
    return e.call(e.getModule().getCallee(e.getOp()), arguments);
  });
}

static void runThread(Execution &e, const RuntimeValues &current) {
  auto rank = double(current.size());
  double axis = e[0].number < 0 ? e[0].number + rank : e[0].number;
  if (std::isnan(axis) || axis < 0 || axis >= rank)
    failInternally("asks for an axis that its grid lacks");
  e.result() = current[size_t(axis)];
}

void addKernelHandlers(Handlers &handlers) {
  // Device code cannot launch, so one thread at most is running. This is its point.
  auto current = std::make_shared<RuntimeValues>();
  handlers[&ops::Launch] = [current](Execution &e) { runLaunch(e, *current); };
  handlers[&ops::Thread] = [current](Execution &e) { runThread(e, *current); };
  handlers[&ops::Grid] = [](Execution &e) {
    runThreads(e, getGridSizes(e.getOp()),
               [&](const RuntimeValues &point) { return e.runRegion(0, point); });
  };
}

} // namespace toy
