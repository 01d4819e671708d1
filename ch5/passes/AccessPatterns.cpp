// An index is seen as a constant plus multiples of values. That covers every slice and reshape.
#include "ch5/passes/AccessPatterns.h"

#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"

namespace toy {
namespace {

struct LinearIndex {
  /// Looks through the arithmetic in `body`. Any other value is a term of its own.
  void add(Value value, int64_t factor, const Block &body) {
    Operation *op = value.getParentBlock() == &body ? value.getDefiningOp() : nullptr;
    std::optional<int64_t> scale = op && op->is(arith::MulI)
                                       ? getIntegerConstant(op->getOperand(BinaryOp::Rhs))
                                       : std::nullopt;
    if (std::optional<int64_t> number = getIntegerConstant(value)) {
      constant += factor * *number;
    } else if (op && op->is(arith::AddI)) {
      add(op->getOperand(BinaryOp::Lhs), factor, body);
      add(op->getOperand(BinaryOp::Rhs), factor, body);
    } else if (scale) {
      add(op->getOperand(BinaryOp::Lhs), factor * *scale, body);
    } else {
      terms[value] += factor;
    }
  }

  bool isZero() const {
    return constant == 0 && llvm::all_of(terms, [](auto &term) { return term.second == 0; });
  }

  llvm::SmallDenseMap<Value, int64_t, 4> terms;
  int64_t constant = 0;
};

} // namespace

SmallVector<Operation *> getReads(Block &body) {
  SmallVector<Operation *> reads;
  for (Operation &op : body)
    if (op.is(nest::Extract) || op.is(nest::ExtractFlat) || op.is(memref::Load))
      reads.push_back(&op);
  return reads;
}

/// The row-major position that a read goes to.
static LinearIndex getPosition(Operation &read) {
  Shape strides = getStrides(getShapeOf(read.getOperand().getType()));
  LinearIndex position;
  for (auto [index, stride] : llvm::zip(read.getOperands(nest::ExtractOp::Indices), strides))
    position.add(index, read.is(nest::ExtractFlat) ? 1 : stride, *read.getBlock());
  return position;
}

/// No Toy operation adds two indices together, so it is enough that each of them plays a part.
bool readsEachElementOnce(Operation &nest, Operation &read) {
  LinearIndex position = getPosition(read);
  Shape sizes = nest::getSizes(nest);
  return llvm::all_of(nest.getBody().getArguments(), [&](Value index) {
    return sizes[index.getIndex()] == 1 || position.terms.lookup(index) != 0;
  });
}

/// Along an axis where the window has size 1, any index will do: it is either the one being
/// written, or outside the window.
static bool isAtOwnIndex(Operation &nest, Operation &read) {
  Block &body = nest.getBody();
  for (auto [axis, size] : llvm::enumerate(nest::getSizes(nest))) {
    LinearIndex difference;
    difference.add(read.getOperand(axis + 1), 1, body);
    difference.add(body.getArgument(axis), -1, body);
    if (nest.is(nest::Update))
      difference.add(nest.getOperand(axis + 1), -1, body);
    if (size != 1 && !difference.isZero())
      return false;
  }
  return true;
}

bool canOverwrite(Operation &nest, Value tensor) {
  return llvm::all_of(getReads(nest.getBody()), [&](Operation *read) {
    return read->getOperand() != tensor || (read->is(nest::Extract) && isAtOwnIndex(nest, *read));
  });
}

Values getBuffersReadAcrossRows(Operation &nest) {
  Block &body = nest.getBody();
  Values buffers;
  for (Operation *read : getReads(body)) {
    Value buffer = read->getOperand();
    if (Operation *view = getDefiningOp(buffer, memref::ReinterpretCast))
      buffers.push_back(view->getOperand());
    else if (read->getNumOperands() <= nest::ExtractOp::Indices ||
             read->getOperand(nest::ExtractOp::Indices) != body.getArgument(0))
      buffers.push_back(buffer);
  }
  return buffers;
}

std::optional<unsigned> findTransposedAxis(Operation &read) {
  LinearIndex position = getPosition(read);
  std::optional<unsigned> contiguous;
  int64_t lastStride = 0;
  for (Value index : read.getBlock()->getArguments()) {
    int64_t stride = position.terms.lookup(index);
    if (stride == 1)
      contiguous = index.getIndex();
    if (index.hasUses())
      lastStride = stride;
  }
  return lastStride > 1 ? contiguous : std::nullopt;
}

std::optional<unsigned> findTransposedAxis(Block &body) {
  for (Operation *read : getReads(body))
    if (std::optional<unsigned> axis = findTransposedAxis(*read))
      return axis;
  return std::nullopt;
}

} // namespace toy
