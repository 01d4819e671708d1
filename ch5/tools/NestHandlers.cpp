// Runs nests, on tensors and on buffers. Only --check-passes stops early enough to need these.
#include "ch2/dialect/TypeQuery.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch5/tools/Tools5.h"

#include <cmath>
#include <numeric>

namespace toy {

using Elements = llvm::MutableArrayRef<double>;

/// Runs a region at each point of `sizes`, in row-major order.
static void forEachElement(Execution &e, unsigned region, ArrayRef<int64_t> sizes,
                           function_ref<void(ArrayRef<int64_t> point, double element)> visit) {
  Shape point(sizes.size(), 0);
  for (int64_t left = countElements(sizes); left > 0; --left) {
    RuntimeValues indices;
    for (int64_t index : point)
      indices.push_back({.integer = index});
    visit(point, e.runRegion(region, std::move(indices)).front().number);
    for (size_t axis = sizes.size(); axis-- > 0;) {
      if (++point[axis] < sizes[axis])
        break;
      point[axis] = 0;
    }
  }
}

static RuntimeValue generate(Execution &e, unsigned region, ArrayRef<int64_t> sizes) {
  RuntimeValue result = makeTensor(sizes);
  double *next = getMutableElements(result).data();
  forEachElement(e, region, sizes, [&](ArrayRef<int64_t>, double element) { *next++ = element; });
  return result;
}

/// Where the operands from `first` on, plus `point` if there is one, lie in `shape`.
static size_t locate(Execution &e, unsigned first, ArrayRef<int64_t> shape,
                     ArrayRef<int64_t> point = {}) {
  size_t offset = 0;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    int64_t index = e[first + axis].integer + (point.empty() ? 0 : point[axis]);
    if (index < 0 || index >= size)
      failInternally("reaches outside a tensor");
    offset = offset * size + index;
  }
  return offset;
}

/// The region sees the tensor as it was, so nothing is written until all has been read.
static void runUpdate(Execution &e) {
  Shape shape(getShape(e[0]));
  std::vector<std::pair<size_t, double>> writes;
  forEachElement(e, 0, nest::getSizes(e.getOp()), [&](ArrayRef<int64_t> point, double element) {
    writes.emplace_back(locate(e, nest::UpdateOp::Offsets, shape, point), element);
  });
  e.result() = e.take(0);
  Elements elements = getMutableElements(e.result());
  for (auto [offset, element] : writes)
    elements[offset] = element;
}

/// Here the region does see what has been written, as it will in the loops.
static void runUpdateInto(Execution &e) {
  forEachElement(e, 0, nest::getSizes(e.getOp()), [&](ArrayRef<int64_t> point, double element) {
    getWritableElements(e[0])[locate(e, nest::UpdateOp::Offsets, getBufferShape(e[0]), point)] =
        element;
  });
}

static RuntimeValue reduce(Execution &e) {
  Shape sizes = nest::getSizes(e.getOp());
  Shape shape;
  Shape strides(sizes.size(), 0); // Of the result, along each of the nest's axes.
  if (auto axis = e.getOp().getAttr(attr::Axis)) {
    shape = sizes;
    shape.erase(shape.begin() + axis.getValue());
    strides = getStrides(shape);
    strides.insert(strides.begin() + axis.getValue(), 0);
  }
  StringRef kind = e.getOp().get(attr::Kind);
  bool adds = kind == "sum" || kind == "dot";
  auto combine = kind == "max" ? maximum : minimum;
  double identity = kind == "max" ? -INFINITY : INFINITY;
  RuntimeValue result = makeTensor(shape, adds ? 0 : identity);
  Elements totals = getMutableElements(result);
  forEachElement(e, 0, sizes, [&](ArrayRef<int64_t> point, double element) {
    double &total = totals[std::inner_product(point.begin(), point.end(), strides.begin(), 0L)];
    total = adds ? total + element : combine(total, element);
  });
  return result;
}

static RuntimeValue multiply(Execution &e) {
  Shape sizes = nest::getSizes(e.getOp());
  auto [m, k, n] = std::tuple(sizes[0], sizes[1], sizes[2]);
  RuntimeValue left = generate(e, 0, {m, k});
  RuntimeValue right = generate(e, 1, {k, n});
  RuntimeValue result = makeTensor({m, n});
  ArrayRef<double> a = getElements(left);
  ArrayRef<double> b = getElements(right);
  Elements c = getMutableElements(result);
  for (int64_t ik = 0; ik < m * k; ++ik)
    for (int64_t j = 0; j < n; ++j)
      c[ik / k * n + j] += a[ik] * b[ik % k * n + j];
  return result;
}

static Handler intoBuffer(RuntimeValue (*compute)(Execution &)) {
  return [compute](Execution &e) {
    RuntimeValue result = compute(e);
    if (getShape(result) != getBufferShape(e[0]))
      failInternally("writes a result to a buffer of another shape");
    llvm::copy(getElements(result), getWritableElements(e[0]).begin());
  };
}

static ArrayRef<int64_t> getResultShape(Execution &e) {
  return getShapeOf(e.getOp().getResult().getType());
}

void addNestHandlers(Handlers &handlers) {
  using E = Execution &;
  handlers[&nest::Generate] = [](E e) { e.result() = generate(e, 0, nest::getSizes(e.getOp())); };
  handlers[&nest::Update] = runUpdate;
  handlers[&nest::Reduce] = [](E e) { e.result() = reduce(e); };
  handlers[&nest::MatMul] = [](E e) { e.result() = multiply(e); };
  handlers[&nest::UpdateInto] = runUpdateInto;
  handlers[&nest::ReduceInto] = intoBuffer(reduce);
  handlers[&nest::MatMulInto] = intoBuffer(multiply);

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
    e.getEffects().load(e.getOp().get(attr::Path), getMutableElements(e.result()),
                        getResultShape(e));
  };
  handlers[&scf::ExecuteRegion] = [](E e) { e.setResults(e.runRegion(0)); };
}

} // namespace toy
