// Finds the tensors that are worth rewinding, and takes them through backward loops and branches.
//
// A triangular solve reads `y[:i]` and writes `y[i]`. To save what it reads would take a square of
// memory. It takes far less to save what it overwrites, and to put that back on the way down: the
// backward loop then carries `y` too, as it stood in each turn.
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch4/grad/Reverser.h"
#include "ch4/passes/Passes.h"

namespace toy {

namespace {

/// Follows a tensor back through its updates.
class History {
public:
  /// The tensor that `value` is an updated form of, or null.
  Value stepBack(Value value);

  // The most axes of any part that is read or written on the way.
  size_t read = 0;
  size_t written = 0;

private:
  /// What the tensor that a block yields was when the block began.
  Value findAtStart(Block &block, unsigned position);
};

} // namespace

Value History::findAtStart(Block &block, unsigned position) {
  for (Value value = block.getTerminator().getOperand(position); value; value = stepBack(value)) {
    for (OpOperand *use : value.getUses())
      if (use->getOwner()->is(ops::Slice))
        read = std::max(read, getShape(use->getOwner()->getResult()).size());
    if (!value.getDefiningOp() || value.getParentBlock() != &block)
      return value;
  }
  return {};
}

Value History::stepBack(Value value) {
  Operation &op = *value.getDefiningOp();
  unsigned position = value.getIndex();
  if (op.is(ops::Update)) {
    auto isKept = [](const AxisRange &range) { return !range.isDropped; };
    written = std::max<size_t>(written, llvm::count_if(getRanges(TypeQuery(op)), isKept));
    return op.getOperand(UpdateOp::Tensor);
  }
  if (op.is(ops::If)) {
    Value start = findAtStart(op.getBody(0), position);
    return start == findAtStart(op.getBody(1), position) ? start : Value();
  }
  if (!op.is(ops::For) && !op.is(ops::While))
    return {};
  Value start = findAtStart(op.getRegions().back().getBlock(), position);
  return start == getCarried(op)[position] ? getInitial(op)[position] : Value();
}

/// For a result of a loop or an `if`: the tensor from before it that it only updates, or null.
static Value findUpdated(Value result) { return History().stepBack(result); }

/// Whether a loop only updates the tensor, and in parts that have fewer axes than some it reads.
static bool isWorthRewinding(Value result) {
  History history;
  return history.stepBack(result) && history.read > history.written;
}

namespace {

/// Those results of a forward loop or `if` that are rewound through it.
class Rewinding {
public:
  /// It starts at an outermost loop, whose result is kept.
  Rewinding(Reverser &r, Operation &op)
      : table(r.primals.rewound), isOutermost(op.getBlock() == r.primals.sharedBlock) {
    for (Value result : op.getResults()) {
      if (isOutermost && !op.is(ops::If) &&
          r.activity.isActive(getCarried(op)[result.getIndex()]) && isWorthRewinding(result))
        table[result] = r.primals.recall(result);
      if (table.contains(result))
        results.push_back(result);
    }
  }

  /// Takes out of the table what stands for each result, or for what `getPrimal` makes of it.
  Values take(function_ref<Value(Value)> getPrimal = std::identity()) {
    Values tensors;
    for (Value primal : llvm::map_range(results, getPrimal)) {
      tensors.push_back(table.at(primal));
      table.erase(primal);
    }
    return tensors;
  }

  /// The first values in the list stand for what the forward block yields. Gives the rest.
  Values enter(Block &block, ArrayRef<Value> list) {
    for (Value result : results)
      table[block.getTerminator().getOperand(result.getIndex())] = list.consume_front();
    return Values(list);
  }

  /// The first values in the list stand for the tensors from before the operation. Gives the rest.
  Values finish(ArrayRef<Value> list) {
    for (Value result : results)
      if (Value tensor = list.consume_front(); !isOutermost)
        table[findUpdated(result)] = tensor;
    return Values(list);
  }

private:
  DenseMap<Value, Value> &table;
  bool isOutermost;
  Values results;
};

} // namespace

Values buildBackwardLoop(Reverser &r, Operation &op, Value turns, ArrayRef<Value> initial,
                         function_ref<Values(Value, ArrayRef<Value>)> reverseTurn) {
  Block &body = op.getRegions().back().getBlock();
  auto getArgument = [&](Value result) { return getCarried(op)[result.getIndex()]; };
  Rewinding rewinding(r, op);
  Operation &loop = r.builder.createFor(turns, concatenate(rewinding.take(), initial));
  r.primals.enter(op, loop, [&] {
    r.builder.buildBody(loop, [&](ArrayRef<Value> arguments) {
      Value count = arguments.consume_front();
      Values adjoints = reverseTurn(count, rewinding.enter(body, arguments));
      return concatenate(rewinding.take(getArgument), adjoints);
    });
  });
  return rewinding.finish(dropUnchanged(loop, r.builder));
}

Values buildBackwardIf(Reverser &r, Operation &op, Value condition, ArrayRef<Type> types,
                       function_ref<Values(Block &)> reverseSide) {
  Rewinding rewinding(r, op);
  Values tensors = rewinding.take();
  SmallVector<Type> resultTypes = getTypes(tensors);
  llvm::append_range(resultTypes, types);
  Operation &branch = r.builder.create(ops::If, condition, resultTypes);
  for (unsigned side : {0, 1})
    r.primals.enter(op, branch, [&] {
      r.builder.buildRegion(branch.getRegion(side), {}, ops::Yield, [&](ArrayRef<Value>) {
        rewinding.enter(op.getBody(side), tensors);
        Values adjoints = reverseSide(op.getBody(side));
        return concatenate(rewinding.take(findUpdated), adjoints);
      });
    });
  return rewinding.finish(branch.getResults());
}

} // namespace toy
