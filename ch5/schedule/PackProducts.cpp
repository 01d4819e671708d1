// Generates a packed matrix product, C = A B.
//
// Three plain loops wait on memory. Here a tile of C stays in vector registers while the depth goes
// by, so that each element loaded feeds several multiply-adds. What the tile reads is first packed
// in the order that it will be read: a block of B that fits the level 2 cache, and a strip of A
// that fits level 1. Packing reads through the nest's regions, so a transpose costs nothing extra.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

#include <numeric>

namespace toy {
namespace {

using llvm::divideCeilSigned;

/// The size, a multiple of `unit`, that cuts `total` into `parts` most evenly.
int64_t divideEvenly(int64_t total, int64_t parts, int64_t unit) {
  return divideCeilSigned(divideCeilSigned(total, parts), unit) * unit;
}

struct Blocking {
  Blocking(const Machine &machine, int64_t m, int64_t k, int64_t n, bool isParallel)
      : lanes(machine.vectorLanes) {
    // Three quarters of the registers hold the tile, and the rest a row of B and an element of A.
    tileVectors = std::min<int64_t>(3, divideCeilSigned(n, lanes));
    // With many registers, a tile two vectors wide is as fast, and it may leave no ragged edge.
    if (machine.vectorRegisters >= 32 && n % (2 * lanes) == 0 && n % (3 * lanes) != 0)
      tileVectors = 2;
    tileRows = std::min(machine.vectorRegisters / 4, m);
    tileColumns = tileVectors * lanes;

    constexpr int64_t MaxDepth = 256;
    depth = divideEvenly(k, divideCeilSigned(k, MaxDepth), 1);
    int64_t panelBytes = depth * tileColumns * int64_t(sizeof(double));
    int64_t maxColumns =
        std::max<int64_t>(1, machine.level2CacheBytes / 2 / panelBytes) * tileColumns;
    columns = divideEvenly(n, divideCeilSigned(n, maxColumns), tileColumns);
    columnBlocks = divideCeilSigned(n, columns);

    // Every block of rows packs B again, so have only as many as give each thread an equal share.
    constexpr int64_t MinRows = 32;
    int64_t wanted = isParallel ? std::lcm(machine.threads, columnBlocks) / columnBlocks : 1;
    rows = divideEvenly(m, std::clamp<int64_t>(m / MinRows, 1, wanted), tileRows);
    rowBlocks = divideCeilSigned(m, rows);
  }

  int64_t lanes;
  int64_t tileRows, tileVectors, tileColumns; // The tile of C in registers.
  int64_t rows, columns, depth;               // What one task has at hand.
  int64_t rowBlocks, columnBlocks;
};

class Product {
public:
  Product(Scheduler &s, Operation &nest, const Machine &machine)
      : s(s), nest(nest), sizes(nest::getSizes(nest)),
        plan(machine, sizes[0], sizes[1], sizes[2], getWantedTasks(nest) > 1),
        vectorType(VectorType::get(s.getContext(), plan.lanes)) {}

  void build() {
    auto buildBlock = [&](Value task) {
      Values block = s.delinearize(task, {plan.rowBlocks, plan.columnBlocks});
      buildTask(s.getChunk(s.getRange(sizes[0]), s.multiply(block[0], plan.rows), plan.rows),
                s.getChunk(s.getRange(sizes[2]), s.multiply(block[1], plan.columns), plan.columns));
    };
    int64_t blocks = plan.rowBlocks * plan.columnBlocks;
    if (getWantedTasks(nest) > 1)
      return s.forEachTask(blocks, buildBlock);
    s.forEachTask(1, [&](Value) {
      s.forEachPoint(s.getRange(blocks), [&](ArrayRef<Value> block) { buildBlock(block.front()); });
    });
  }

private:
  void buildTask(Range rows, Range columns);
  void forEachPanel(Range columns, function_ref<void(Value, Range)> buildBody);
  void pack(Block &source, Range first, Range second, Value packed, ArrayRef<Value> prefix);
  Values multiplyTile(Value panel, Range depth);
  void addTile(ArrayRef<Value> tile, Range rows, Range columns, Range depth);
  void storeTile(ArrayRef<Value> tile, Value buffer, Value row, Value column, bool adds);

  Value loadVector(Value buffer, ArrayRef<Value> indices) {
    return s.createValue(vector::Load, concatenate(buffer, indices), vectorType);
  }

  Scheduler &s;
  Operation &nest;
  Shape sizes;
  Blocking plan;
  Type vectorType;
  Value packedA, packedB, spill;
};

void Product::buildTask(Range rows, Range columns) {
  int64_t panels = plan.columns / plan.tileColumns;
  packedA = s.allocate(memref::Alloca, {plan.tileRows, plan.depth});
  packedB = s.allocate(memref::Alloca, {panels, plan.depth, plan.tileColumns});
  spill = s.allocate(memref::Alloca, {plan.tileRows, plan.tileColumns});

  s.forEachChunk(s.getRange(sizes[1]), plan.depth, [&](Range depth) {
    forEachPanel(columns, [&](Value panel, Range someColumns) {
      pack(nest.getBody(1), depth, someColumns, packedB, panel);
    });
    s.forEachChunk(rows, plan.tileRows, [&](Range someRows) {
      pack(nest.getBody(0), someRows, depth, packedA, {});
      forEachPanel(columns, [&](Value panel, Range someColumns) {
        addTile(multiplyTile(panel, depth), someRows, someColumns, depth);
      });
    });
  });
}

/// A panel is the part of B's block that lies above one tile.
void Product::forEachPanel(Range columns, function_ref<void(Value, Range)> buildBody) {
  s.forEachChunk(columns, plan.tileColumns, [&](Range someColumns) {
    Value offset = s.subtract(someColumns.lower, columns.lower);
    buildBody(s.apply(arith::DivUI, {offset, s.index(plan.tileColumns)}), someColumns);
  });
}

/// Copies a rectangle of an operand to the corner of `packed[prefix...]`, reading along memory.
void Product::pack(Block &source, Range first, Range second, Value packed, ArrayRef<Value> prefix) {
  // A tile at the edge computes more than is kept. Zeros make sure that does no harm.
  ArrayRef<int64_t> room = getShapeOf(packed.getType()).take_back(2);
  bool isPanel = !prefix.empty();
  Range edge = isPanel ? second : first;
  if (int64_t full = room[isPanel ? 1 : 0]; !edge.isExact || edge.maxSize < full)
    s.buildIf(s.compare(Predicate::SLT, s.getSize(edge), s.index(full)), [&] {
      s.forEachPoint(s.getRanges(room), [&](ArrayRef<Value> indices) {
        s.store(s.number(0), packed, concatenate(prefix, indices));
      });
    });

  bool isTransposed = findTransposedAxis(source).has_value();
  s.forEachPoint(
      isTransposed ? Ranges{second, first} : Ranges{first, second}, [&](ArrayRef<Value> indices) {
        Value i = indices[isTransposed ? 1 : 0];
        Value j = indices[isTransposed ? 0 : 1];
        s.store(s.buildElement(source, {i, j}), packed,
                concatenate(prefix, {s.subtract(i, first.lower), s.subtract(j, second.lower)}));
      });
}

/// The inner loop, where nearly all of the time goes. Gives the tile's vectors, row by row.
Values Product::multiplyTile(Value panel, Range depth) {
  Values zeros(plan.tileRows * plan.tileVectors,
               s.createValue(vector::Broadcast, s.number(0), vectorType));
  return s.buildFor(s.index(0), s.getSize(depth), 1, zeros, [&](ArrayRef<Value> arguments) {
    Value k = arguments.consume_front();
    Values rowOfB;
    for (int64_t v = 0; v < plan.tileVectors; ++v)
      rowOfB.push_back(loadVector(packedB, {panel, k, s.index(v * plan.lanes)}));
    Values tile;
    for (int64_t row = 0; row < plan.tileRows; ++row) {
      Value a = s.createValue(vector::Broadcast, s.load(packedA, {s.index(row), k}), vectorType);
      for (Value b : rowOfB)
        tile.push_back(s.apply(vector::FMA, {a, b, arguments[tile.size()]}));
    }
    return tile;
  });
}

void Product::storeTile(ArrayRef<Value> tile, Value buffer, Value row, Value column, bool adds) {
  for (int64_t i = 0; i < int64_t(tile.size()); ++i) {
    Values place = {s.add(row, i / plan.tileVectors),
                    s.add(column, i % plan.tileVectors * plan.lanes)};
    s.store(adds ? s.apply(ops::Add, {loadVector(buffer, place), tile[i]}) : tile[i], buffer,
            place);
  }
}

/// The first block of the depth sets C, and the others add to it.
void Product::addTile(ArrayRef<Value> tile, Range rows, Range columns, Range depth) {
  Value c = nest.getOperand();
  auto setOrAdd = [&](function_ref<void(bool)> build) {
    if (plan.depth == sizes[1])
      return build(false);
    s.buildIf(
        s.compare(Predicate::EQ, depth.lower, s.index(0)), [&] { build(false); },
        [&] { build(true); });
  };
  auto addWhole = [&] {
    setOrAdd([&](bool adds) { storeTile(tile, c, rows.lower, columns.lower, adds); });
  };
  auto addPart = [&] {
    storeTile(tile, spill, s.index(0), s.index(0), /*adds=*/false);
    setOrAdd([&](bool adds) {
      s.forEachPoint({rows, columns}, [&](ArrayRef<Value> place) {
        Value element =
            s.load(spill, {s.subtract(place[0], rows.lower), s.subtract(place[1], columns.lower)});
        s.store(adds ? s.apply(ops::Add, {s.load(c, place), element}) : element, c, place);
      });
    });
  };
  if (sizes[0] % plan.tileRows == 0 && sizes[2] % plan.tileColumns == 0)
    return addWhole();
  if (sizes[2] < plan.tileColumns)
    return addPart();
  Value isShort = s.compare(Predicate::SLT, s.getSize(rows), s.index(plan.tileRows));
  Value isNarrow = s.compare(Predicate::SLT, s.getSize(columns), s.index(plan.tileColumns));
  s.buildIf(s.apply(arith::OrI, {isShort, isNarrow}), addPart, addWhole);
}

} // namespace

static void packProducts(Function function, const Machine &machine) {
  Scheduler s(function);
  nest::walkNests(function.getBody(), [&](Operation &op) {
    if (!op.is(nest::MatMulInto))
      return;
    s.setInsertionPoint(op);
    Product(s, op, machine).build();
    s.eraseOp(op);
    s.notifyApplied("pack-products", s.getLoc());
  });
}

Pass createPackProductsPass(const Machine &machine) {
  return {"pack-products", Pass::Optimization,
          "Gives matrix products packed operands and a tile of vector registers",
          onEachFunction([&machine](Function function) { packProducts(function, machine); })};
}

} // namespace toy
