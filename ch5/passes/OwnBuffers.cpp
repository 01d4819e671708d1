// Every buffer has exactly one owner, known at compile time, so there are no reference counts.
//
// A use either borrows a tensor or consumes it. Consuming one that is owned, and not needed later,
// hands its buffer over; consuming any other makes a copy first. An owned tensor that is never
// consumed is freed after its last use. In-place updates are just what falls out of these rules.
#include "ch2/ir/CallGraph.h"
#include "ch2/ir/Liveness.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Passes.h"

namespace toy {

static bool isTensor(Value value) { return value.getType().isa<TensorType>(); }

static bool isUpdate(Operation &op) { return isNest(op) && Nest(op).getDestination(); }

bool isConsumed(const OpOperand &use) {
  Operation &op = *use.getOwner();
  if (op.is(func::Call)) {
    Function callee = getCallee(op);
    return bool(callee.getArgAttrs(use.getOperandNumber()).get(OwnedAttr));
  }
  if (op.is(nest::Compute))
    return use.get() == Nest(op).getDestination();
  if (op.is(nest::Insert))
    return use.getOperandNumber() == nest::InsertOp::Tensor;
  return op.hasTrait(Terminator) || isSerialLoop(op) || op.is(memref::Reshape);
}

/// Whether this use would take the tensor's buffer, and not a copy, if the function owned it. An
/// update may go on reading the tensor in its own region.
static bool canHandOver(const OpOperand &use, const Liveness &liveness) {
  Operation &op = *use.getOwner();
  return isConsumed(use) && (isUpdate(op) ? llvm::is_contained(liveness.getDyingAt(op), use.get())
                                          : liveness.isLastUse(use));
}

/// A function that consumes an argument at its last use takes it over. Then its caller need not
/// copy what it has no more use for; and if that is the caller's own argument, it is consumed there
/// in turn.
static void markOwnedArguments(Module &module) {
  CallGraph graph(module);
  llvm::SetVector<Function> worklist;
  worklist.insert_range(llvm::reverse(graph.getBottomUpOrder()));
  while (!worklist.empty()) {
    Function function = worklist.pop_back_val();
    if (function.isDeclaration() || !function.isPrivate())
      continue;
    Liveness liveness(function, isTensor);
    auto gainsNothing = [&](const OpOperand &use) { return !canHandOver(use, liveness); };
    for (Value argument : function.getBody().getArguments()) {
      AttributeList &attributes = function.getArgAttrs(argument.getIndex());
      if (!isTensor(argument) || attributes.get(OwnedAttr) || argument.allUses(gainsNothing))
        continue;
      attributes.set(OwnedAttr, UnitAttr::get(module.getContext()));
      for (Operation *call : graph.getCallsTo(function))
        worklist.insert(call->getParentFunction());
    }
  }
}

bool coversMost(Nest update) {
  return update.getSteps().empty() && update.isStatic() &&
         !isDynamic(update.getDestination().getType()) &&
         2 * update.countPoints() >= countElements(getShapeOf(update.getDestination().getType())) &&
         llvm::all_of(update.getOffsets(),
                      [](Value offset) { return getIntegerConstant(offset).has_value(); });
}

/// Peels what lies before and after the window off each axis in turn.
void copyBorder(LoopBuilder &builder, Nest update, Value fresh) {
  Value tensor = update.getDestination();
  Shape sizes(getShapeOf(tensor.getType()));
  Values offsets(sizes.size(), builder.index(0));
  auto narrow = [&](size_t axis, int64_t begin, int64_t end) {
    offsets[axis] = builder.index(begin);
    sizes[axis] = end - begin;
  };
  auto readOld = [&](ArrayRef<Value> indices) {
    Values shifted;
    for (auto [index, offset] : llvm::zip(indices, offsets))
      shifted.push_back(builder.add(index, offset));
    return builder.load(tensor, shifted);
  };
  for (auto [axis, length] : llvm::enumerate(update.getSizes())) {
    int64_t start = getIntegerConstant(update.getOffsets()[axis]).value_or(0);
    for (auto [begin, end] :
         {std::pair(int64_t(0), start), std::pair(start + length, sizes[axis])}) {
      narrow(axis, begin, end);
      if (begin < end)
        builder.buildNest(builder.getIndices(sizes), concatenate(fresh, offsets), readOld);
    }
    narrow(axis, start, start + length);
  }
}

/// `a[1:3] = a[0:2]` must read all before it writes any. A small window goes through a temporary.
static void stageOverlappingUpdate(Nest update, LoopBuilder &builder) {
  if (coversMost(update) || canOverwrite(update, update.getDestination()))
    return;
  builder.notifyChosen("copy", *update, "the part that is read overlaps the part that is written");
  Values extents = update.getExtents();
  Type type = TensorType::get(builder.getContext(), LoopBuilder::getShapeFor(extents),
                              getElementType(update.getElement().getType()));
  Operation &generate = builder.rebuild(*update, extents, type);
  if (!update.getSteps().empty())
    generate.setAttr(attr::Steps, ArrayAttr::get(builder.getContext(), {}));
  Value staged = generate.getResult();
  builder.setLoc(update->getLoc());
  builder.buildElements(*update, extents.size(), [&](ArrayRef<Value> indices) {
    return builder.createValue(nest::Extract, concatenate(staged, indices),
                               builder.getScalarType(type));
  });
}

namespace {

class OwnershipWalk {
public:
  OwnershipWalk(Function function, LoopBuilder &builder, Destinations &destinations)
      : builder(builder), liveness(function, isTensor), destinations(destinations) {}

  void visit(Block &block, ArrayRef<Value> ownedAtEntry);

private:
  void visit(Operation &op);
  void visitRegions(Operation &op);
  void consume(OpOperand &use);
  Value chooseForUpdate(Operation &update);

  const char *explainCopy(Value tensor, Operation &op) const;

  Value allocateLike(Value tensor) {
    return builder.allocateFor(tensor.getType(), builder.getExtents(tensor));
  }
  Value copy(Value tensor) {
    Value fresh = allocateLike(tensor);
    builder.create(memref::Copy, {tensor, fresh});
    return fresh;
  }
  /// Takes over the buffer of `tensor`, if it is owned and `op` is its last user.
  bool takeOver(Value tensor, Operation &op) {
    return llvm::is_contained(liveness.getDyingAt(op), tensor) && owned.erase(tensor);
  }

  LoopBuilder &builder;
  Liveness liveness;
  Destinations &destinations;
  DenseSet<Value> owned; // By the block being visited.
};

void OwnershipWalk::visit(Block &block, ArrayRef<Value> ownedAtEntry) {
  DenseSet<Value> outer = std::exchange(owned, DenseSet<Value>());
  DenseSet<Value> used;
  for (Operation &op : block)
    used.insert_range(liveness.getDyingAt(op));
  builder.setInsertionPoint(
      *llvm::find_if_not(block, [](Operation &op) { return op.is(arith::Constant); }));
  for (Value value : llvm::make_filter_range(ownedAtEntry, isTensor)) {
    if (used.contains(value))
      owned.insert(value);
    else
      builder.create(memref::Dealloc, value);
  }
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    visit(*op);
  owned = std::move(outer);
}

void OwnershipWalk::visit(Operation &op) {
  builder.setInsertionPoint(op);
  if (isUpdate(op)) {
    destinations.emplace_back(&op, chooseForUpdate(op));
  } else if (isNest(op) || op.is(nest::Empty) || op.is(nest::Load)) {
    if (isTensor(op.getResult()))
      destinations.emplace_back(&op, allocateLike(op.getResult()));
  } else {
    for (OpOperand &use : op.getOpOperands())
      if (isTensor(use.get()) && isConsumed(use))
        consume(use);
    visitRegions(op);
  }
  if (op.hasTrait(Terminator))
    return;

  builder.setInsertionPointAfter(op);
  for (Value value : liveness.getDyingAt(op))
    if (owned.erase(value))
      builder.create(memref::Dealloc, value);
  // A constant is only ever borrowed, from the program itself.
  for (Value result : op.getResults()) {
    if (!isTensor(result) || op.is(nest::Constant))
      continue;
    if (result.hasUses())
      owned.insert(result);
    else
      builder.create(memref::Dealloc, result);
  }
}

/// A loop owns what it carries. Each side of an `if` inherits what dies at the `if`.
void OwnershipWalk::visitRegions(Operation &op) {
  Values inherited;
  if (op.hasTrait(Branches))
    for (Value value : liveness.getDyingAt(op))
      if (owned.erase(value))
        inherited.push_back(value);
  for (Region &region : op.getRegions())
    visit(region.getBlock(), concatenate(inherited, region.getBlock().getArguments()));
}

void OwnershipWalk::consume(OpOperand &use) {
  Operation &op = *use.getOwner();
  bool isAlsoBorrowed = op.is(func::Call) && llvm::count(op.getOperands(), use.get()) > 1;
  if (liveness.isLastUse(use) && !isAlsoBorrowed && owned.erase(use.get()))
    return builder.notifyChosen("hand-over", op);
  builder.notifyChosen("copy", op, explainCopy(use.get(), op));
  builder.setOperand(use, copy(use.get()));
}

/// If it cannot write in place, the update still reads the old tensor, and writes a new buffer.
Value OwnershipWalk::chooseForUpdate(Operation &update) {
  Value tensor = Nest(update).getDestination();
  if (canOverwrite(update, tensor) && takeOver(tensor, update)) {
    builder.notifyChosen("in-place", update);
    return {}; // It needs no new buffer.
  }
  builder.notifyChosen("copy", update, explainCopy(tensor, update));
  if (!coversMost(update))
    return copy(tensor);
  Value fresh = allocateLike(tensor);
  copyBorder(builder, update, fresh);
  return fresh;
}

const char *OwnershipWalk::explainCopy(Value tensor, Operation &op) const {
  if (getDefiningOp(tensor, nest::Constant))
    return "a literal cannot be changed or handed over";
  if (!llvm::is_contained(liveness.getDyingAt(op), tensor))
    return "its old value is needed again";
  if (isUpdate(op) && owned.contains(tensor))
    return "elements would be overwritten before they are read";
  return llvm::count(op.getOperands(), tensor) > 1 ? "it is passed on twice"
                                                   : "it is only borrowed";
}

} // namespace

static void ownBuffers(Module &module) {
  markOwnedArguments(module);
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration())
      continue;
    LoopBuilder builder(function);
    for (Nest nest : getNests(function.getBody()))
      if (isUpdate(*nest))
        stageOverlappingUpdate(nest, builder);
    Values ownedArguments = function.getBody().getArguments();
    llvm::erase_if(ownedArguments, [&](Value argument) {
      return !function.getArgAttrs(argument.getIndex()).get(OwnedAttr);
    });
    Destinations destinations;
    OwnershipWalk(function, builder, destinations).visit(function.getBody(), ownedArguments);
    writeIntoDestinations(destinations, builder);
  }
  convertToBuffers(module);
}

Pass createOwnBuffersPass() {
  return {"own-buffers", Pass::Required,
          "Gives each tensor a buffer with one owner, and places the copies and frees", ownBuffers,
          Pass::Converts};
}

} // namespace toy
