// Runs nests, on tensors and on buffers. Only --check-passes stops early enough to need these.
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch5/tools/Tools5.h"

#include <cmath>

namespace toy {

using Elements = llvm::MutableArrayRef<double>;

/// Where the operands from `first` on, plus `point` if there is one, lie in `shape`.
static size_t locate(Execution &e, unsigned first, ArrayRef<int64_t> shape,
                     ArrayRef<int64_t> point = {}) {
  size_t offset = 0;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    int64_t index =
        (first < e.size() ? e[first + axis].integer : 0) + (point.empty() ? 0 : point[axis]);
    if (index < 0 || index >= size)
      failInternally("reaches outside a tensor");
    offset = offset * size + index;
  }
  return offset;
}

/// Runs the region at each point, in row-major order, and gives the point's parallel indices.
static void forEachElement(Execution &e, function_ref<void(Shape, double)> visit) {
  Nest nest(e.getOp());
  SmallVector<unsigned> parallelAxes = nest.getParallelAxes();
  Shape sizes;
  for (unsigned axis : llvm::seq(nest.getRank()))
    sizes.push_back(e[axis].integer);
  RuntimeValues indices(sizes.size());
  for (int64_t left = countElements(sizes); left > 0; --left) {
    Shape point(
        llvm::map_range(parallelAxes, [&](unsigned axis) { return indices[axis].integer; }));
    visit(point, e.runRegion(0, indices).front().number);
    for (size_t axis : llvm::reverse(llvm::seq(sizes.size()))) {
      if (++indices[axis].integer < sizes[axis])
        break;
      indices[axis].integer = 0;
    }
  }
}

static double combine(Combiner combiner, double total, double element) {
  if (combiner == Combiner::Max || combiner == Combiner::Min)
    return (combiner == Combiner::Max ? maximum : minimum)(total, element);
  return total + element;
}

static double getIdentity(Combiner combiner) {
  if (combiner == Combiner::Max || combiner == Combiner::Min)
    return combiner == Combiner::Max ? -INFINITY : INFINITY;
  return 0;
}

/// Writes each element to `elements` as soon as it has it, as the loops will.
static void compute(Execution &e, Elements elements, ArrayRef<int64_t> shape) {
  Nest nest(e.getOp());
  Shape steps = nest.getSteps();
  // A reduction makes all of its result.
  if (nest.isReduction())
    llvm::fill(elements, getIdentity(nest.getCombiner()));
  forEachElement(e, [&](Shape point, double element) {
    for (auto [index, step] : llvm::zip(point, steps))
      index *= step;
    size_t place = locate(e, nest.getRank() + 1, shape, point);
    elements[place] =
        nest.isReduction() ? combine(nest.getCombiner(), elements[place], element) : element;
  });
  if (nest.isReduction())
    for (double &total : elements)
      total = getInfo(getElementType(nest.getElement().getType())).round(total);
}

/// On tensors, the region sees the destination as it was, so this writes to a copy.
static void runCompute(Execution &e) {
  Nest nest(e.getOp());
  Shape sizes(
      llvm::map_range(nest.getParallelAxes(), [&](unsigned axis) { return e[axis].integer; }));
  RuntimeValue result = nest.getDestination() ? e[nest.getRank()] : makeTensor(sizes);
  Shape shape(getShape(result));
  compute(e, getMutableElements(result), shape);
  e.result() = std::move(result);
}

void addNestHandlers(Handlers &handlers) {
  using E = Execution &;
  handlers[&nest::Compute] = runCompute;
  handlers[&nest::ComputeInto] = [](E e) {
    const RuntimeValue &buffer = e[Nest(e.getOp()).getRank()];
    compute(e, getWritableElements(buffer), getBufferShape(buffer));
  };

  handlers[&nest::Extract] = [](E e) {
    e.result().number = getElements(e[0])[locate(e, nest::ExtractOp::Indices, getShape(e[0]))];
  };
  handlers[&nest::ExtractFlat] = [](E e) {
    e.result().number =
        getElements(e[0])[locate(e, nest::ExtractOp::Indices, countElements(getShape(e[0])))];
  };
  handlers[&nest::Insert] = [](E e) {
    e.result() = e.take(0);
    getMutableElements(e.result())[locate(e, nest::InsertOp::Indices, getShape(e.result()))] =
        e[nest::InsertOp::Element].number;
  };
  handlers[&nest::Empty] = [](E e) { e.result() = makeTensor(getResultShape(e), NAN); };
  handlers[&nest::Constant] = [](E e) {
    e.result() = makeTensor(getResultShape(e), e.getOp().getAttr(attr::Elements).getElements());
  };
  handlers[&nest::Load] = [](E e) {
    e.result() = makeTensor(getResultShape(e));
    RuntimeArguments arguments{e.getEffects(), e.getOp().get(attr::Path).str(),
                               getMutableElements(e.result()), getShape(e.result())};
    arguments.type = getElementType(e.getOp().getResult().getType());
    getRuntimeLibrary().at(e.getOp().get(attr::Callee))(arguments);
  };
  handlers[&nest::Dim] = [](E e) { e.result().integer = getShape(e[0])[e[1].integer]; };
  handlers[&scf::ExecuteRegion] = [](E e) { e.setResults(e.runRegion(0)); };
}

} // namespace toy
