// Fusion replaces a read of a generated tensor by a clone of the region that generates it, with
// the region's indices mapped to those of the read. The rest of this file decides when that would
// be wrong, as for a long sum, and when it would be slow.
#include "ch4/cloning/Cloning.h"
#include "ch4/passes/Passes.h"
#include "ch4/passes/Updates.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/LoopTypes.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

namespace toy {
namespace {

/// A slice, transpose, reshape, fill or range: it does no arithmetic on elements.
bool onlyMovesIndices(Nest producer) {
  return !producer.isReduction() &&
         llvm::all_of(llvm::drop_end(producer.getBody()), [](Operation &op) {
           return llvm::none_of(getTypes(op.getOperands()), isFloat);
         });
}

/// Whether to work an element out again at each use costs less than to store and fetch it. It must
/// take only a few cheap operations, on at most one tensor of its own size. That holds for a table
/// made of two vectors, for the square that a stencil reads, and for much that a gradient keeps.
bool isCheaperThanMemory(Nest producer) {
  constexpr int64_t MinPoints = 1 << 14;
  constexpr size_t MaxSize = 12;       // With the arithmetic on indices.
  constexpr size_t MaxOperations = 12; // At all uses together.
  if (producer.isReduction() || producer.countPoints() < MinPoints ||
      countOperations(producer.getBody()) > MaxSize)
    return false;
  size_t operations = 0;
  for (Operation &op : llvm::drop_end(producer.getBody()))
    if (llvm::any_of(getTypes(op.getOperands()), isFloat))
      operations += op.is(ops::Add) || op.is(ops::Sub) || op.is(ops::Mul) ? 1 : MaxOperations;
  auto isLarge = [&](Operation *read) {
    return countElements(getShapeOf(read->getOperand().getType())) > producer.countPoints() / 16;
  };
  auto largeReads = llvm::count_if(getReads(producer.getBody()), isLarge);
  // If one use needs it stored, the others may as well fetch it.
  size_t total = 0;
  auto isCheapUse = [&](OpOperand &use) {
    Operation *user = use.getOwner()->getParentOp();
    return (total += operations) <= MaxOperations && use.getOwner()->is(nest::Extract) && user &&
           isNest(*user) && readsEachElementOnce(*user, *use.getOwner());
  };
  return (operations <= 2 && largeReads == 0) ||
         (largeReads <= 1 && producer->getResult().allUses(isCheapUse));
}

/// Clones what makes one element. A reduction is written out, term by term.
Value cloneElement(LoopBuilder &builder, Nest producer, ArrayRef<Value> indices) {
  if (!producer.isReduction())
    return cloneBlockInline(builder, producer.getBody(), indices).front();
  Builder::InsertionGuard guard(builder);
  builder.setLoc(producer->getLoc());
  Shape sizes = producer.getSizes();
  for (unsigned axis : producer.getParallelAxes())
    sizes[axis] = 1;
  Shape strides = getStrides(sizes);
  Value total = builder.getIdentity(producer.getCombiner(), producer.getElement().getType());
  for (int64_t term = 0; term < producer.countTerms(); ++term) {
    Values point;
    for (auto [size, stride] : llvm::zip(sizes, strides))
      point.push_back(builder.index(term / stride % size));
    for (auto [axis, index] : llvm::zip(producer.getParallelAxes(), indices))
      point[axis] = index;
    total = builder.combine(producer.getCombiner(), total,
                            cloneBlockInline(builder, producer.getBody(), point).front());
  }
  return total;
}

/// The nest that computes all of a tensor, if one does.
Operation *getProducer(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  bool isProducer =
      op && isNest(*op) && !Nest(*op).getDestination() && tensor.getType().isa<TensorType>();
  return isProducer ? op : nullptr;
}

/// Only a read of one element can be fused. Null for that, and for `print` and `save`.
const char *explainWholeUse(Operation &user) {
  if (user.is(func::Call))
    return getCallee(user).isDeclaration() ? nullptr
                                           : "it is passed to a function that was not inlined";
  return user.is(nest::Extract) || user.is(nest::ExtractFlat)
             ? nullptr
             : "it is updated, returned, or carried through a loop or an 'if'";
}

/// Why `cloneElement` would not give what the read does, or null.
const char *explainWrong(Nest producer, Operation &read) {
  constexpr int64_t MaxTerms = 4;
  auto hasUnknownLength = [&](unsigned axis) {
    return producer.isReducing(axis) && !getIntegerConstant(producer.getExtents()[axis]);
  };
  if (producer.countTerms() > MaxTerms ||
      llvm::any_of(llvm::seq(producer.getRank()), hasUnknownLength))
    return "a product or a long reduction is finished before anything reads it";
  return read.is(nest::ExtractFlat) ? "it is read through a reshape" : nullptr;
}

/// If a producer does arithmetic, then as a rule no element may be computed twice. For a reduction
/// there is no exception, since its two results could differ in their last bits.
const char *explainRepeatedWork(Nest producer, Operation &consumer, Operation &read) {
  if (producer->getBlock() != consumer.getBlock())
    return "it is used in another block";
  bool isReadOnce = &consumer == &read || readsEachElementOnce(consumer, read);
  if (isReadOnce && isCheaperThanMemory(producer))
    return nullptr;
  if (!producer->getResult().allUses([&](OpOperand &use) { return use.getOwner() == &read; }))
    return "it has more than one use";
  if (!isReadOnce)
    return "each element is read more than once";
  constexpr size_t MaxBodySize = 120;
  size_t added = producer.countTerms() * countOperations(producer.getBody());
  if (&consumer != &read && added + countOperations(consumer.getBody()) > MaxBodySize)
    return "the fused body would be too large";
  return nullptr;
}

/// Which arguments a function takes over is settled later. One that it updates, it also returns.
bool mayBeConsumed(const OpOperand &use) {
  Operation &op = *use.getOwner();
  Type type = use.get().getType();
  return type.isa<TensorType>() &&
         (isConsumed(use) ||
          (op.is(func::Call) && llvm::is_contained(getTypes(op.getResults()), type)));
}

class Fuser {
public:
  explicit Fuser(Function function) : builder(function), updates(function, mayBeConsumed) {
    findConsumers(function.getBody());
  }

  void run() {
    for (Operation *consumer : consumers) {
      if (consumer->is(nest::Extract))
        tryToFuse(*consumer, *consumer);
      else
        fuseInto(*consumer);
    }
  }

private:
  void findConsumers(Block &block);
  void fuseInto(Operation &consumer);
  bool tryToFuse(Operation &consumer, Operation &read);
  const char *explainSlow(Operation &producer, Operation &consumer, Operation &read);

  LoopBuilder builder;
  std::vector<Operation *> consumers;
  Updates updates;
};

void Fuser::findConsumers(Block &block) {
  for (Operation &op : block) {
    for (Value operand : op.getOperands())
      if (Operation *producer = getProducer(operand))
        if (const char *reason = explainWholeUse(op))
          builder.notifyDeclined("fuse", *producer, reason, &op);
    if (isNest(op) || op.is(nest::Extract))
      consumers.push_back(&op);
    else
      for (Region &region : op.getRegions())
        findConsumers(region.getBlock());
  }
}

/// Fusing brings in the producer's own reads, and may leave two reads the same. So it goes round.
void Fuser::fuseInto(Operation &consumer) {
  Block &body = consumer.getBody();
  for (bool hasFused = true; hasFused;) {
    eliminateCommonSubexpressions(body, builder.getContext());
    hasFused = false;
    for (Operation *read : getReads(body))
      hasFused |= tryToFuse(consumer, *read);
  }
}

bool Fuser::tryToFuse(Operation &consumer, Operation &read) {
  Operation *producer = getProducer(read.getOperand());
  if (!producer)
    return false;
  const char *obstacle = explainWrong(*producer, read);
  if (!obstacle)
    obstacle = explainSlow(*producer, consumer, read);
  if (obstacle) {
    builder.notifyDeclined("fuse", *producer, obstacle, &consumer);
    return false;
  }

  builder.notifyChosen("fuse", *producer, "", &consumer);
  builder.setInsertionPoint(read);
  builder.replaceOp(read,
                    cloneElement(builder, *producer, read.getOperands(nest::ExtractOp::Indices)));
  Location loc = producer->getLoc();
  if (!producer->getResult().hasUses())
    builder.eraseOp(*producer);
  builder.notifyApplied("fuse", loc);
  return true;
}

/// Why the fused program would be slower, or null.
const char *Fuser::explainSlow(Operation &producer, Operation &consumer, Operation &read) {
  Operation *loop = nullptr; // The outermost one around the consumer but not the producer.
  for (Operation *op = &consumer; op->getBlock() != producer.getBlock();)
    if (op = op->getParentOp(); !op->hasTrait(Branches))
      loop = op;
  unsigned last = loop ? updates.places.at(loop) : updates.places.at(&consumer) - 1;
  for (Operation *input : getReads(producer.getBody()))
    if (updates.comeBetween(input->getOperand(), updates.places.at(&producer), last))
      return "its input is updated in between, and would have to be copied";

  // Each link of a long chain holds a copy of all those before it.
  constexpr size_t MaxViewSize = 300;
  if (countOperations(producer.getBody()) > MaxViewSize)
    return "the fused body would be too large";
  if (onlyMovesIndices(producer))
    return loop && findTransposition(producer)
               ? "it would be transposed again on every turn of a loop"
               : nullptr;
  return explainRepeatedWork(producer, consumer, read);
}

} // namespace

static void fuse(Function function) {
  Fuser(function).run();
  eliminateCommonSubexpressions(function.getBody(), function.getContext());
}

Pass createFusePass() {
  return {"fuse", Pass::Optimization, "Computes elements where they are read",
          onEachFunction(fuse)};
}

} // namespace toy
