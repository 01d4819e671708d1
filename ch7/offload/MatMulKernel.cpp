// The CPU's matrix product again, with other names for the same three levels. A block owns a square
// of C. It brings a thin slab of A and of B into shared memory, in place of a cache, and each of
// its 16 x 16 threads keeps a small tile of that square in registers.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch7/offload/KernelBuilder.h"

namespace toy {
namespace {

constexpr int64_t Threads = 16; // Along each side of the square.
constexpr int64_t Share = 8;    // How many elements of each slab one thread brings.
static_assert(Threads * Threads == gpu::BlockSize);

Shape getGrid(ArrayRef<int64_t> sizes, int64_t square) {
  return {llvm::divideCeilSigned(sizes[0], square), llvm::divideCeilSigned(sizes[2], square)};
}

/// A large tile reuses more of what it loads. But it may make too few blocks to fill the GPU, or
/// hang mostly over the edge of a thin product.
int64_t chooseTile(ArrayRef<int64_t> sizes) {
  constexpr int64_t EnoughBlocks = 128;
  int64_t tile = 8;
  while (tile > 1 && (countElements(getGrid(sizes, tile * Threads)) < EnoughBlocks ||
                      tile * Threads >= 2 * std::min(sizes[0], sizes[2])))
    tile /= 2;
  return tile;
}

class Product {
public:
  Product(KernelBuilder &k, Nest nest)
      : k(k), nest(nest), sizes(nest.getSizes()), tile(chooseTile(sizes)), square(tile * Threads),
        slab(Share * gpu::BlockSize / square) {}

  void build();

private:
  enum Operand : uint8_t { A, B };

  /// What one turn of the loop over the slabs hands to the next.
  struct Carried {
    Values totals;
    Values fetched;
  };

  Values buildLoop();
  Carried buildTurn(Value depth, const Carried &carried);
  Value getFactor(Operand operand) const {
    return nest.getElement().getDefiningOp()->getOperand(operand);
  }
  Values getPlaceInSlab(Operand operand, int64_t i);
  Values fetch(Value depth);
  void fillSlabs(ArrayRef<Value> fetched, Value depth);
  Values multiplySlabs(Values totals);

  /// A thread's rows and columns are spread out, so that neighbouring threads use neighbours.
  Value getOffset(unsigned axis, int64_t i) { return k.add(thread[axis], i * Threads); }

  /// Keeps an index inside an axis that is gone through in pieces of `unit`.
  Value clamp(Value index, int64_t size, int64_t unit) {
    return size % unit == 0 ? index : k.min(index, k.index(size - 1));
  }

  KernelBuilder &k;
  Nest nest;
  Shape sizes;
  int64_t tile, square; // The sides of a thread's part of C, and of a block's.
  int64_t slab;         // Its depth.
  Values corner, thread, slabs;
};

void Product::build() {
  for (Value block : k.getBlock(getGrid(sizes, square)))
    corner.push_back(k.multiply(block, square));
  // Each four threads take two rows and two columns, so that pairs of them share every load.
  Values quad = k.delinearize(k.getThread(), {Threads / 2, Threads / 2, 2, 2});
  thread = {k.add(k.multiply(quad[0], 2), quad[2]), k.add(k.multiply(quad[1], 2), quad[3])};
  // Both are stored with the depth first. The spare column keeps a column out of a single bank.
  slabs = {k.allocateShared({slab, square + 1}, getElementType(nest.getElement().getType())),
           k.allocateShared({slab, square + 1}, getElementType(nest.getElement().getType()))};

  Values totals = buildLoop();
  for (int64_t i = 0; i < tile * tile; ++i) {
    Values place = {k.add(corner[0], getOffset(0, i / tile)),
                    k.add(corner[1], getOffset(1, i % tile))};
    k.ifInside(place, {sizes[0], sizes[2]},
               [&] { k.store(totals[i], nest.getDestination(), place); });
  }
}

/// Gives the totals. An scf.for carries a single list, so the two of `Carried` go end to end.
Values Product::buildLoop() {
  auto pack = [](const Carried &carried) { return concatenate(carried.totals, carried.fetched); };
  auto unpack = [&](ArrayRef<Value> list) {
    return Carried{Values(list.take_front(tile * tile)), Values(list.drop_front(tile * tile))};
  };
  auto buildBody = [&](ArrayRef<Value> arguments) {
    Value depth = arguments.consume_front();
    return pack(buildTurn(depth, unpack(arguments)));
  };
  Carried first{Values(tile * tile, k.number(0, nest.getElement().getType())), fetch(k.index(0))};
  return unpack(k.buildFor(k.index(0), k.index(sizes[1]), slab, pack(first), buildBody)).totals;
}

/// It asks for the next slabs first, so that they arrive while it multiplies.
Product::Carried Product::buildTurn(Value depth, const Carried &carried) {
  fillSlabs(carried.fetched, depth);
  k.barrier(); // The slabs are whole.
  Value lastDepth = k.index((sizes[1] - 1) / slab * slab);
  Values fetched = fetch(k.min(k.add(depth, slab), lastDepth));
  Values totals = multiplySlabs(carried.totals);
  k.barrier(); // Nobody needs them any more.
  return {totals, fetched};
}

/// Where this thread's `i`th element goes. Neighbouring threads take neighbours in memory.
Values Product::getPlaceInSlab(Operand operand, int64_t i) {
  Operation *read = getDefiningOp(getFactor(operand), memref::Load);
  bool isDepthContiguous = read && getAccess(*read, *nest).getStride(nest.getIndex(1)) == 1;
  int64_t row = isDepthContiguous ? slab : square;
  Values place = k.delinearize(k.getThread(), {gpu::BlockSize / row, row});
  place[0] = k.add(place[0], i * gpu::BlockSize / row);
  return isDepthContiguous ? Values{place[1], place[0]} : place;
}

/// Reads this thread's share of both slabs. Past an edge, it reads the last element again.
Values Product::fetch(Value depth) {
  Values elements;
  for (Operand operand : {A, B})
    for (int64_t i = 0; i < Share; ++i) {
      Values place = getPlaceInSlab(operand, i);
      Value along = clamp(k.add(depth, place[0]), sizes[1], slab);
      Value across = clamp(k.add(corner[operand], place[1]), sizes[operand == A ? 0 : 2], square);
      elements.push_back(k.buildAt(nest, getFactor(operand), {across, along, across}));
    }
  return elements;
}

/// Past the last row or column, any value will do. Past the depth it has to be 0.
void Product::fillSlabs(ArrayRef<Value> fetched, Value depth) {
  for (Operand operand : {A, B})
    for (int64_t i = 0; i < Share; ++i) {
      Values place = getPlaceInSlab(operand, i);
      Value element = fetched.consume_front();
      if (sizes[1] % slab != 0) {
        Value isInside = k.compare(Predicate::SLT, k.add(depth, place[0]), k.index(sizes[1]));
        element =
            k.apply(arith::Select, {isInside, element, k.number(0, nest.getElement().getType())});
      }
      k.store(element, slabs[operand], place);
    }
}

/// Unrolled, so that the loads of one step overlap the arithmetic of another.
Values Product::multiplySlabs(Values totals) {
  for (int64_t depth = 0; depth < slab; ++depth) {
    Values row;
    for (int64_t j = 0; j < tile; ++j)
      row.push_back(k.load(slabs[B], {k.index(depth), getOffset(1, j)}));
    for (int64_t i = 0; i < tile; ++i) {
      Value left = k.load(slabs[A], {k.index(depth), getOffset(0, i)});
      for (int64_t j = 0; j < tile; ++j)
        totals[i * tile + j] = k.apply(math::FMA, {left, row[j], totals[i * tile + j]});
    }
  }
  return totals;
}

} // namespace

/// Slabs pay only if each element is used many times. Any other product is just a sum.
bool isWorthSlabs(Nest product) {
  constexpr int64_t MinMultiplications = 8192;
  Shape sizes = product.getSizes();
  return sizes.size() == 3 && getFactors(product) && sizes[0] >= 4 && sizes[1] >= 2 &&
         sizes[2] >= 2 && product.countPoints() >= MinMultiplications;
}

void buildMatMulKernel(KernelBuilder &k, Nest nest) { Product(k, nest).build(); }

} // namespace toy
