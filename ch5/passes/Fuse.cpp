// Fusion replaces a read of a generated tensor by a clone of the region that generates it, with
// the region's indices mapped to those of the read. That is always right; the rest of this file
// decides when it is wise.
#include "ch4/cloning/Cloning.h"
#include "ch4/passes/Passes.h"
#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/LoopTypes.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/passes/Passes.h"

namespace toy {
namespace {

/// A slice, transpose, reshape, fill or range: it does no arithmetic on elements.
bool onlyMovesIndices(Operation &producer) {
  return llvm::all_of(llvm::drop_end(producer.getBody()), [](Operation &op) {
    return llvm::none_of(getTypes(op.getOperands()), isFloat);
  });
}

/// The nest that computes all of a tensor, if one does.
Operation *getProducer(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  bool isProducer =
      op && nest::isNest(*op) && !op->is(nest::Update) && tensor.getType().isa<TensorType>();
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

class Fuser {
public:
  explicit Fuser(Function function) : rewriter(function.getContext()) {
    number(function.getBody());
  }

  void run() {
    for (Operation *consumer : consumers) {
      if (consumer->is(nest::Extract))
        tryToFuse(*consumer, *consumer);
      else
        for (Region &region : consumer->getRegions())
          fuseInto(*consumer, region.getBlock());
    }
  }

private:
  /// Where an operation starts and ends, in the order of the text.
  struct Span {
    unsigned begin;
    unsigned end;
  };

  void number(Block &block);
  void fuseInto(Operation &consumer, Block &body);
  bool tryToFuse(Operation &consumer, Operation &read);
  const char *findObstacle(Operation &producer, Operation &consumer, Operation &read) const;
  bool isInputConsumedBefore(Operation &producer, unsigned limit) const;

  Rewriter rewriter;
  std::vector<Operation *> consumers;
  DenseMap<Operation *, Span> spans;
  DenseMap<Value, SmallVector<unsigned, 1>> consumptions; // In order.
  unsigned counter = 0;
};

void Fuser::number(Block &block) {
  for (Operation &op : block) {
    unsigned begin = ++counter;
    for (OpOperand &use : op.getOpOperands()) {
      if (use.get().getType().isa<TensorType>() && isConsumed(use))
        consumptions[use.get()].push_back(begin);
      if (Operation *producer = getProducer(use.get()))
        if (const char *reason = explainWholeUse(op))
          rewriter.notifyDeclined("fuse", *producer, reason, &op);
    }
    if (nest::isNest(op) || op.is(nest::Extract))
      consumers.push_back(&op);
    else
      for (Region &region : op.getRegions())
        number(region.getBlock());
    spans[&op] = {begin, ++counter};
  }
}

/// Fusing brings in the producer's own reads, and may leave two reads the same. So it goes round.
void Fuser::fuseInto(Operation &consumer, Block &body) {
  for (bool hasFused = true; hasFused;) {
    eliminateCommonSubexpressions(body, rewriter.getContext());
    hasFused = false;
    for (Operation *read : getReads(body))
      hasFused |= tryToFuse(consumer, *read);
  }
}

bool Fuser::tryToFuse(Operation &consumer, Operation &read) {
  Operation *producer = getProducer(read.getOperand());
  if (!producer)
    return false;
  if (const char *obstacle = findObstacle(*producer, consumer, read)) {
    rewriter.notifyDeclined("fuse", *producer, obstacle, &consumer);
    return false;
  }

  rewriter.notifyChosen("fuse", *producer, "", &consumer);
  rewriter.setInsertionPoint(read);
  rewriter.replaceOp(read, cloneBlockInline(rewriter, producer->getBody(),
                                            read.getOperands(nest::ExtractOp::Indices)));
  Location loc = producer->getLoc();
  if (!producer->getResult().hasUses())
    rewriter.eraseOp(*producer);
  rewriter.notifyApplied("fuse", loc);
  return true;
}

const char *Fuser::findObstacle(Operation &producer, Operation &consumer, Operation &read) const {
  if (!producer.is(nest::Generate))
    return "a product or a reduction is finished before anything reads it";
  if (read.is(nest::ExtractFlat))
    return "it is read through a reshape";
  Operation *loop = nullptr; // The outermost one around the consumer but not the producer.
  for (Operation *op = &consumer; op->getBlock() != producer.getBlock();)
    if (op = op->getParentOp(); !op->hasTrait(Branches))
      loop = op;
  if (isInputConsumedBefore(producer, loop ? spans.at(loop).end : spans.at(&consumer).begin))
    return "its input is updated in between, and would have to be copied";

  // Each link of a long chain holds a copy of all those before it.
  constexpr size_t MaxViewSize = 300;
  if (countOperations(producer.getBody()) > MaxViewSize)
    return "the fused body would be too large";
  if (onlyMovesIndices(producer))
    return loop && findTransposedAxis(producer.getBody())
               ? "it would be transposed again on every turn of a loop"
               : nullptr;

  // Anything else costs arithmetic, so no element may be computed twice.
  if (producer.getBlock() != consumer.getBlock())
    return "it is used in another block";
  if (!producer.getResult().allUses([&](OpOperand &use) { return use.getOwner() == &read; }))
    return "it has more than one use";
  if (&consumer == &read)
    return nullptr;
  if (consumer.is(nest::MatMul) || !readsEachElementOnce(consumer, read))
    return "each element is read more than once";
  constexpr size_t MaxBodySize = 120;
  if (countOperations(producer.getBody()) + countOperations(consumer.getBody()) > MaxBodySize)
    return "the fused body would be too large";
  return nullptr;
}

bool Fuser::isInputConsumedBefore(Operation &producer, unsigned limit) const {
  return llvm::any_of(getReads(producer.getBody()), [&](Operation *read) {
    auto found = consumptions.find(read->getOperand());
    if (found == consumptions.end())
      return false;
    const unsigned *next = llvm::upper_bound(found->second, spans.at(&producer).begin);
    return next != found->second.end() && *next < limit;
  });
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
