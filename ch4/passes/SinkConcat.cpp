// `concat` has to store its result, since no one formula gives all of its elements. These patterns
// move it past what is done to that result: exp(concat(a, b)) is concat(exp(a), exp(b)). Chapter 5
// then computes each part straight into its place, and after a reduction no `concat` is left.
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch4/passes/Passes.h"

namespace toy {

namespace {
struct Join {
  Value whole;
  Values parts;
  unsigned axis;
};
} // namespace

/// A copy of the user goes on to pass the concats behind this one. If a tensor grows line by line,
/// each line would be copied for all those before it.
static bool hasManyConcatsBehind(Operation &concat) {
  constexpr int MaxConcats = 4;
  int count = 0;
  for (Values pending = concat.getOperands(); !pending.empty() && count < MaxConcats;) {
    Value part = pending.pop_back_val();
    Operation *maker = part.getDefiningOp();
    if (!maker || !(maker->is(ops::Concat) || maker->getDefinition().element.compute) ||
        getShape(part).empty() || part.getUses().size() > 1)
      continue;
    count += maker->is(ops::Concat) ? 1 : 0;
    pending.append(maker->getOperands());
  }
  return count == MaxConcats;
}

/// A large concat of a few static parts, which only `user` needs.
static std::optional<Join> findJoin(Value value, Operation &user) {
  constexpr int64_t MinElements = 1 << 14;
  constexpr size_t MaxParts = 4;
  Operation *concat = getDefiningOp(value, ops::Concat);
  auto isPlain = [&](Value tensor) {
    auto type = tensor.getType().cast<TensorType>();
    return type.isRanked() && !type.isDynamic() && countElements(type.getShape()) > 0;
  };
  if (!concat || concat->getBlock() != user.getBlock() || concat->getNumOperands() > MaxParts + 1 ||
      !llvm::all_of(concatenate(user.getOperands(), concat->getOperands()), isPlain) ||
      !isPlain(user.getResult()) || countElements(getShape(value)) < MinElements ||
      !value.allUses([&](OpOperand &use) { return use.getOwner() == &user; }) ||
      hasManyConcatsBehind(*concat))
    return std::nullopt;
  TypeQuery query(*concat);
  Join join{value, concat->getOperands(), query.getAxis(query.size() - 1)};
  join.parts.pop_back();
  auto isNotConverted = [&](unsigned i) { return query.getElementType(i) == query.promote(); };
  return llvm::all_of(llvm::seq<unsigned>(join.parts.size()), isNotConverted) ? std::optional(join)
                                                                              : std::nullopt;
}

static std::optional<Join> findJoinAmongOperands(Operation &op) {
  for (Value operand : op.getOperands())
    if (std::optional<Join> join = findJoin(operand, op))
      return join;
  return std::nullopt;
}

/// What meets one stretch of an axis, which counts from the end.
static Value getStretch(Builder &builder, Value tensor, size_t fromEnd, int64_t start,
                        int64_t end) {
  ArrayRef<int64_t> shape = getShape(tensor);
  if (shape.size() < fromEnd || shape[shape.size() - fromEnd] == 1)
    return tensor;
  SubscriptList list{SmallVector<Subscript, 2>(shape.size() - fromEnd)};
  Value lower = createScalar(builder, double(start));
  list.add(Subscript::Slice, lower, createScalar(builder, double(end)));
  return createInferred(
      builder, ops::Slice, concatenate(tensor, list.bounds),
      {{attr::Subscripts, SubscriptsAttr::get(builder.getContext(), list.subscripts)}});
}

static LogicalResult replaceByConcat(Operation &op, ArrayRef<Value> parts, size_t axis,
                                     PatternRewriter &rewriter) {
  rewriter.replaceOp(op, createInferred(rewriter, ops::Concat,
                                        concatenate(parts, createScalar(rewriter, double(axis)))));
  return success();
}

/// The other operands are sliced to match, so they had better be in memory already.
LogicalResult sinkConcatPastElementwise(Operation &op, PatternRewriter &rewriter) {
  Values operands = op.getOperands();
  auto isComputed = [&](Value operand) {
    Operation *maker = operand.getDefiningOp();
    return maker && maker->getDefinition().element.compute &&
           getShape(operand) == getShape(op.getResult());
  };
  std::optional<Join> join = findJoinAmongOperands(op);
  if (!join || getShape(join->whole) != getShape(op.getResult()) ||
      llvm::any_of(operands, isComputed))
    return rewriter.notifyMatchFailure("no operand is a large concat that would gain by it");

  auto [whole, parts, axis] = *join;
  size_t fromEnd = getShape(whole).size() - axis;
  int64_t end = 0;
  for (Value &part : parts) {
    int64_t start = std::exchange(end, end + getShape(part)[axis]);
    Values pieces;
    for (Value operand : operands)
      pieces.push_back(operand == whole ? part
                                        : getStretch(rewriter, operand, fromEnd, start, end));
    part = createInferred(rewriter, op.getDefinition(), pieces);
  }
  LogicalResult result = replaceByConcat(op, parts, axis, rewriter);
  rewriter.eraseOp(*whole.getDefiningOp()); // Or its parts would seem to have a second use.
  return result;
}

/// For `sum`, `max` and `min`.
LogicalResult sinkConcatPastReduction(Operation &op, PatternRewriter &rewriter) {
  std::optional<Join> join = findJoin(op.getOperand(), op);
  if (!join)
    return rewriter.notifyMatchFailure("the operand is not a large concat");
  for (Value &part : join->parts)
    part = createInferred(rewriter, op.getDefinition(),
                          concatenate(part, op.getOperands(ReductionOp::Axis)));
  unsigned reduced = op.getNumOperands() == 1 ? join->axis : TypeQuery(op).getAxis();
  if (reduced != join->axis)
    return replaceByConcat(op, join->parts, join->axis - (reduced < join->axis ? 1 : 0), rewriter);

  const ToyOp &choose = op.is(ops::Max) ? ops::Maximum : ops::Minimum;
  const ToyOp &combine = op.is(ops::Sum) ? ops::Add : choose;
  Value total = join->parts.front();
  for (Value part : llvm::drop_begin(join->parts))
    total = createInferred(rewriter, combine, {total, part});
  rewriter.replaceOp(op, total);
  return success();
}

} // namespace toy
