// Deals with the operands that decide a size but are not static. Two such bounds of a slice may
// still be a static distance apart, as in `x[i * b : (i + 1) * b]`.
#include "ch2/dialect/Subscripts.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch4/specialize/Specializer.h"
#include "common/runtime/Checks.h"

namespace toy {

/// Whether the two are computed in the same way, such as two `p.start`.
static bool areEqual(Value a, Value b, unsigned depth = 8) {
  Operation *first = a.getDefiningOp();
  Operation *second = b.getDefiningOp();
  if (a == b || !first || !second || depth == 0)
    return a == b;
  bool isRepeatable =
      (first->hasTrait(Pure) && first->getRegions().empty()) || first->is(ops::CheckIndex);
  return isRepeatable && first->is(second->getDefinition()) &&
         first->getAttrs() == second->getAttrs() && a.getType() == b.getType() &&
         llvm::equal(first->getOperands(), second->getOperands(),
                     [&](Value x, Value y) { return areEqual(x, y, depth - 1); });
}

namespace {
/// A number, plus multiples of values that are not static.
struct Sum {
  void add(const Sum &other, double factor) {
    constant += other.constant * factor;
    for (auto [value, times] : other.terms) {
      auto *same = llvm::find_if(
          terms, [&, value = value](auto term) { return areEqual(term.first, value); });
      (same == terms.end() ? terms.emplace_back(value, 0) : *same).second += times * factor;
    }
    llvm::erase_if(terms, [](auto term) { return term.second == 0; });
  }

  double constant = 0;
  SmallVector<std::pair<Value, double>, 2> terms;
};
} // namespace

static Sum gather(Value value, DenseMap<Value, Sum> &known) {
  if (std::optional<double> number = getScalarConstant(value))
    return {*number};
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  Sum sum;
  if (op && (op->is(ops::Add) || op->is(ops::Sub) || op->is(ops::Neg))) {
    for (auto [i, operand] : llvm::enumerate(op->getOperands()))
      sum.add(gather(operand, known), !op->is(ops::Add) && i + 1 == op->getNumOperands() ? -1 : 1);
    return known[value] = sum;
  }
  if (op && op->is(ops::Mul))
    for (unsigned i : {BinaryOp::Lhs, BinaryOp::Rhs})
      if (std::optional<double> factor = getScalarConstant(op->getOperand(i))) {
        sum.add(gather(op->getOperand(1 - i), known), *factor);
        return known[value] = sum;
      }
  return {.terms = {{value, 1}}};
}

static std::optional<double> findLengthOfWindow(Operation &op, const Subscript &slice) {
  if (slice.kind != Subscript::Slice || !slice.lower || !slice.upper || slice.step)
    return std::nullopt;
  Value lower = op.getOperand(*slice.lower);
  Value upper = op.getOperand(*slice.upper);
  if ((getScalarConstant(lower) && getScalarConstant(upper)) || !getShape(lower).empty() ||
      !getShape(upper).empty())
    return std::nullopt;
  DenseMap<Value, Sum> known;
  Sum length = gather(upper, known);
  length.add(gather(lower, known), -1);
  bool isWindow = length.terms.empty() && runtime::isWhole(length.constant) && length.constant >= 0;
  return isWindow ? std::optional(length.constant) : std::nullopt;
}

static Operation &findWindows(Operation &op, Rewriter &rewriter) {
  SmallVector<Subscript> subscripts = getSubscripts(op);
  auto lengths = llvm::map_to_vector(
      subscripts, [&](const Subscript &slice) { return findLengthOfWindow(op, slice); });
  if (llvm::all_of(lengths, std::logical_not()))
    return op;

  SubscriptList list;
  auto get = [&](std::optional<unsigned> operand) {
    return operand ? op.getOperand(*operand) : Value();
  };
  auto kinds =
      llvm::map_to_vector(subscripts, [](const Subscript &subscript) { return subscript.kind; });
  for (auto [subscript, length, axis] : llvm::zip(subscripts, lengths, getAxes(kinds))) {
    if (!length) {
      list.add(subscript.kind, get(subscript.lower), get(subscript.upper), get(subscript.step));
      continue;
    }
    Value size = createScalar(rewriter, *length);
    list.add(Subscript::Window,
             createInferred(rewriter, ops::CheckWindow,
                            {op.getOperand(), get(subscript.lower), size},
                            {{attr::Axis, rewriter.getIntegerAttr(axis)}}),
             size);
  }
  Values operands = op.getOperands();
  operands.resize(op.is(ops::Update) ? unsigned(UpdateOp::Bounds) : unsigned(SliceOp::Bounds));
  Operation &rebuilt =
      rewriter.rebuild(op, concatenate(operands, list.bounds), op.getResult().getType());
  rebuilt.setAttr(attr::Subscripts, SubscriptsAttr::get(rewriter.getContext(), list.subscripts));
  rewriter.replaceOp(op, rebuilt.getResults());
  rewriter.setInsertionPoint(rebuilt);
  return rebuilt;
}

void checkRunTimeSizes(Operation &op, Rewriter &rewriter) {
  Builder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(op);
  for (OpOperand &use : op.getOpOperands()) {
    const char *role = getSizeRole(op, use.getOperandNumber());
    if (role && !getScalarConstant(use.get()) && !getDefiningOp(use.get(), ops::CheckSize))
      rewriter.setOperand(use, createInferred(rewriter, ops::CheckSize, use.get(),
                                              {{attr::Role, rewriter.getStringAttr(role)}}));
  }
}

Operation &prepareRunTimeSizes(Operation &original, Rewriter &rewriter) {
  rewriter.setInsertionPoint(original);
  Operation &op = original.is(ops::Slice) || original.is(ops::Update)
                      ? findWindows(original, rewriter)
                      : original;
  checkRunTimeSizes(op, rewriter);
  return op;
}

} // namespace toy
