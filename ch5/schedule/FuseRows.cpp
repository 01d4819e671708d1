// Takes a few rows at a time through several nests, while those rows are in the cache.
//
// Fusion cannot put a reduction inside its consumer, so a softmax is still four nests, and each
// brings the whole tensor in from memory. But none of them looks outside its own row. Then the
// loop over rows can go around them all, and a temporary shrinks to the rows in hand. The same
// holds for a `for` that contains only such nests: each row can take all its turns at once.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

#include "llvm/ADT/SetVector.h"

namespace toy {
namespace {

/// Nests in which no row depends on what another row writes.
struct RowGroup {
  bool tryToAdd(Operation &nest);

  SmallVector<Operation *> nests;
  int64_t rows = 0;
  int64_t rowSize = 0; // The most points that any of the nests has in a row.
  int64_t tasks = 1;
  bool passesRowsOn = false; // Whether one nest reads what an earlier one wrote.
  llvm::SmallSetVector<Value, 4> written;
  DenseSet<Value> readAcrossRows;
};

bool writesRowByRow(Operation &op) {
  if (op.is(nest::ReduceInto))
    return op.get(attr::Axis) != 0;
  return op.is(nest::UpdateInto) && getIntegerConstant(op.getOperand(nest::UpdateOp::Offsets)) == 0;
}

bool RowGroup::tryToAdd(Operation &nest) {
  constexpr int64_t MaxRowSize = 8192;
  constexpr size_t MaxNests = 16; // Between them, these two bound the temporaries on the stack.
  if (!writesRowByRow(nest) || findTransposedAxis(nest.getBody()) || nests.size() == MaxNests)
    return false;
  Shape sizes = nest::getSizes(nest);
  Value result = nest.getOperand();
  int64_t size =
      std::max(countElements(sizes) / sizes[0], getStrides(getShapeOf(result.getType()))[0]);
  if ((rows != 0 && sizes[0] != rows) || size > MaxRowSize)
    return false;

  Values across = getBuffersReadAcrossRows(nest);
  if (readAcrossRows.contains(result) || llvm::any_of(across, [&](Value buffer) {
        return buffer == result || written.contains(buffer);
      }))
    return false;
  passesRowsOn |= llvm::any_of(getReads(nest.getBody()), [&](Operation *read) {
    return written.contains(read->getOperand());
  });
  nests.push_back(&nest);
  rows = sizes[0];
  rowSize = std::max(rowSize, size);
  tasks = std::max(tasks, getWantedTasks(nest));
  written.insert(result);
  readAcrossRows.insert_range(across);
  return true;
}

/// Whether nests can be moved past `op`, so long as a free is put off until after them.
bool isIndependent(Operation &op) {
  return op.is(memref::Alloc) || op.is(memref::Alloca) || op.is(memref::Dealloc) ||
         (op.hasTrait(Pure) && op.getRegions().empty() && !op.hasTrait(Terminator));
}

class RowFuser {
public:
  RowFuser(Function function, const Machine &machine) : s(function), machine(machine) {}

  void visit(Block &block);

private:
  bool isWorthFusing(const RowGroup &group) const;
  bool tryToFuseLoop(Operation &loop);
  void fuseSequence(const RowGroup &group);
  void forEachBlockOfRows(const RowGroup &group, function_ref<void(Range)> build);
  void buildNest(Operation &nest, Range rows);
  void shrink(Value buffer, Range rows);

  Scheduler s;
  const Machine &machine;
};

void RowFuser::visit(Block &block) {
  RowGroup group;
  // Fusing erases allocations and frees, so those must not be on this list.
  for (Operation *op : llvm::to_vector(
           llvm::make_pointer_range(llvm::make_filter_range(block, std::not_fn(isIndependent))))) {
    if (group.tryToAdd(*op))
      continue;
    if (group.passesRowsOn && isWorthFusing(group))
      fuseSequence(group);
    group = RowGroup();
    if (group.tryToAdd(*op) || (op->is(scf::For) && tryToFuseLoop(*op)))
      continue;
    for (Region &region : op->getRegions())
      visit(region.getBlock());
  }
}

/// What fits the cache as a whole has nothing to gain.
bool RowFuser::isWorthFusing(const RowGroup &group) const {
  return group.rows > 1 &&
         group.rows * group.rowSize * int64_t(sizeof(double)) > machine.level2CacheBytes / 2;
}

void RowFuser::forEachBlockOfRows(const RowGroup &group, function_ref<void(Range)> build) {
  constexpr int64_t BlockSize = 1024; // In elements: a few such blocks fit the level 1 cache.
  int64_t block = llvm::bit_floor<uint64_t>(std::max<int64_t>(1, BlockSize / group.rowSize));
  auto chunk = int64_t(llvm::alignTo(llvm::divideCeilSigned(group.rows, group.tasks), block));
  s.forEachTask(llvm::divideCeilSigned(group.rows, chunk), [&](Value task) {
    s.forEachChunk(s.getChunk(s.getRange(group.rows), s.multiply(task, chunk), chunk), block,
                   build);
  });
}

void RowFuser::buildNest(Operation &nest, Range rows) {
  Builder::InsertionGuard guard(s);
  s.setLoc(nest.getLoc());
  Ranges ranges = s.getRanges(nest::getSizes(nest));
  ranges.front() = rows;
  s.buildUnit({}, [&] {
    buildPlainLoops(s, nest, ranges);
    return Values();
  });
  s.eraseOp(nest);
}

/// If only the block being built reads and writes `buffer`, gives it a small one on the stack
/// instead.
void RowFuser::shrink(Value buffer, Range rows) {
  Block &block = *s.getInsertionBlock();
  Operation *allocation = getDefiningOp(buffer, memref::Alloc);
  if (!allocation || !buffer.allUses([&](OpOperand &use) {
        return use.getOwner()->is(memref::Dealloc) ||
               block.getParentOp()->isAncestorOf(use.getOwner());
      }))
    return;

  Builder::InsertionGuard guard(s);
  Shape shape(getShapeOf(buffer.getType()));
  shape.front() = rows.maxSize;
  s.setInsertionPointToStart(block);
  Value small = s.allocate(memref::Alloca, shape);
  for (OpOperand *use : buffer.getUses()) {
    Operation &user = *use->getOwner();
    if (user.is(memref::Dealloc)) {
      s.eraseOp(user);
      continue;
    }
    OpOperand &row = user.getOpOperands()[use->getOperandNumber() + 1];
    s.setInsertionPoint(user);
    s.setOperand(row, s.subtract(row.get(), rows.lower));
    s.setOperand(*use, small);
  }
  s.eraseOp(*allocation);
}

void RowFuser::fuseSequence(const RowGroup &group) {
  Operation &last = *group.nests.back();
  s.setInsertionPointAfter(last);
  for (Operation *op = group.nests.front(), *next = nullptr; op != &last; op = next)
    if (next = op->getNext(); op->is(memref::Dealloc))
      s.insert(op);

  s.setInsertionPointAfter(last);
  forEachBlockOfRows(group, [&](Range rows) {
    for (Operation *nest : group.nests)
      buildNest(*nest, rows);
    for (Value buffer : group.written)
      shrink(buffer, rows);
  });
  s.notifyApplied("fuse-rows", s.getLoc());
}

bool RowFuser::tryToFuseLoop(Operation &loop) {
  Block &body = loop.getBody();
  RowGroup group;
  // What it carries must be updated in place. Then any buffer that it allocates is a temporary.
  if (body.getTerminator().getOperands() != body.getArguments(1) ||
      !llvm::all_of(llvm::drop_end(body),
                    [&](Operation &op) { return isIndependent(op) || group.tryToAdd(op); }) ||
      !isWorthFusing(group))
    return false;

  s.setInsertionPointAfter(loop);
  for (auto [result, initial] : llvm::zip(loop.getResults(), loop.getOperands(scf::ForOp::Inits)))
    s.replaceAllUsesWith(result, initial);
  forEachBlockOfRows(group, [&](Range rows) {
    s.insert(&loop);
    Builder::InsertionGuard guard(s);
    for (Operation *nest : group.nests) {
      s.setInsertionPointAfter(*nest);
      buildNest(*nest, rows);
    }
    s.setInsertionPointToStart(body);
    for (Value buffer : group.written)
      shrink(buffer, rows);
  });
  s.notifyApplied("fuse-rows", s.getLoc());
  return true;
}

} // namespace

static void fuseRows(Function function, const Machine &machine) {
  RowFuser(function, machine).visit(function.getBody());
}

Pass createFuseRowsPass(const Machine &machine) {
  return {"fuse-rows", Pass::Optimization,
          "Takes a few rows at a time through neighbouring nests, or through all turns of a loop",
          onEachFunction([&machine](Function function) { fuseRows(function, machine); })};
}

} // namespace toy
