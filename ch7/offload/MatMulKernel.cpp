// The CPU's matrix product again, with other names for the same three levels. A block owns a square
// of C. It brings a thin slab of A and of B into shared memory, in place of a cache, and each of
// its 16 x 16 threads keeps a small tile of that square in registers.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {
namespace {

constexpr int64_t Threads = 16; // Along each side of the square.
constexpr int64_t Slab = 16;    // Its depth.
static_assert(Threads * Threads == gpu::BlockSize);

class Product {
public:
  Product(KernelBuilder &k, Operation &nest)
      : k(k), nest(nest), sizes(nest::getSizes(nest)),
        // Large tiles reuse more of what they load, but make too few blocks for a small product.
        tile(std::min(sizes[0], sizes[2]) >= 1024 ? 8 : 4), square(tile * Threads) {}

  void build();

private:
  void stage(bool isA, Value slab, Value corner, Value depth);
  Values multiplySlabs(Value a, Value b, ArrayRef<Value> totals);

  /// A thread's rows and columns are spread out, so that neighbouring threads use neighbours.
  Value getOffset(unsigned axis, int64_t i) { return k.add(thread[axis], i * Threads); }

  KernelBuilder &k;
  Operation &nest;
  Shape sizes;
  int64_t tile;
  int64_t square;
  Values thread;
};

void Product::build() {
  Values block = k.getBlock(
      {llvm::divideCeilSigned(sizes[0], square), llvm::divideCeilSigned(sizes[2], square)});
  Values corner = {k.multiply(block[0], square), k.multiply(block[1], square)};
  thread = k.delinearize(k.getThread(), {Threads, Threads});
  // Both are stored with the depth first. The spare column keeps a column out of a single bank.
  Value a = k.allocateShared({Slab, square + 1});
  Value b = k.allocateShared({Slab, square + 1});

  Values totals = k.buildFor(k.index(0), k.index(sizes[1]), Slab, Values(tile * tile, k.number(0)),
                             [&](ArrayRef<Value> arguments) {
                               stage(/*isA=*/true, a, corner[0], arguments.front());
                               stage(/*isA=*/false, b, corner[1], arguments.front());
                               k.barrier(); // The slabs are whole.
                               Values sums = multiplySlabs(a, b, arguments.drop_front());
                               k.barrier(); // Nobody needs them any more.
                               return sums;
                             });

  for (int64_t i = 0; i < tile * tile; ++i) {
    Values place = {k.add(corner[0], getOffset(0, i / tile)),
                    k.add(corner[1], getOffset(1, i % tile))};
    k.ifInside(place, {sizes[0], sizes[2]}, [&] { k.store(totals[i], nest.getOperand(0), place); });
  }
}

/// Past the last row or column, any value will do. Past the depth it has to be 0.
void Product::stage(bool isA, Value slab, Value corner, Value depth) {
  Block &source = nest.getBody(isA ? 0 : 1);
  bool isDepthContiguous = isA != findTransposedAxis(source).has_value();
  for (int64_t i = 0; i < tile; ++i) {
    Value inner = thread[isDepthContiguous ? 1 : 0];
    Value outer = getOffset(isDepthContiguous ? 0 : 1, i);
    Value position = k.add(depth, inner);
    Values indices = {k.min(k.add(corner, outer), k.index(sizes[isA ? 0 : 2] - 1)),
                      k.min(position, k.index(sizes[1] - 1))};
    if (!isA)
      std::swap(indices[0], indices[1]);
    Value isInside = k.compare(Predicate::SLT, position, k.index(sizes[1]));
    k.store(k.apply(arith::Select, {isInside, k.buildElement(source, indices), k.number(0)}), slab,
            {inner, outer});
  }
}

Values Product::multiplySlabs(Value a, Value b, ArrayRef<Value> totals) {
  return k.buildFor(k.index(0), k.index(Slab), 1, totals, [&](ArrayRef<Value> arguments) {
    Value depth = arguments.consume_front();
    Values row;
    for (int64_t j = 0; j < tile; ++j)
      row.push_back(k.load(b, {depth, getOffset(1, j)}));
    Values sums;
    for (int64_t i = 0; i < tile; ++i) {
      Value left = k.load(a, {depth, getOffset(0, i)});
      for (Value right : row)
        sums.push_back(k.apply(gpu::FMA, {left, right, arguments[sums.size()]}));
    }
    return sums;
  });
}

} // namespace

void buildMatMulKernel(KernelBuilder &k, Operation &nest) { Product(k, nest).build(); }

} // namespace toy
