// Takes indices apart into linear terms, and compares them.
#include "ch5/passes/Accesses.h"

namespace toy {

/// Like the index arithmetic that it stands for, this wraps round.
static int64_t multiplyAdd(uint64_t a, uint64_t b, uint64_t c = 0) { return int64_t(a * b + c); }

void LinearIndex::addTerm(Value value, int64_t factor) {
  int64_t &sum = terms[value];
  if (sum = multiplyAdd(1, factor, sum); sum == 0)
    terms.erase(value);
}

/// A loop has none. What an inner region of a nest defines may change along any.
static Axes findAxesBehind(Value value, Operation &scope) {
  return isNest(scope) ? findAxesUsed(scope).lookup_or(value, Axes(~uint64_t(0))) : Axes();
}

/// An index of the scope, or a value that stays the same all through it.
static bool isKnownTerm(Value value, Operation &scope) {
  bool isIndex = !value.getDefiningOp() && value.getParentBlock() == &scope.getBody() &&
                 (isNest(scope) || value.getIndex() == 0);
  return isIndex || !isDefinedInside(value, scope);
}

void LinearIndex::add(Value value, int64_t factor, Operation &scope) {
  constexpr int MaxSteps = 1000; // Any value may stand as a term, so it is safe to stop early.
  SmallVector<std::pair<Value, int64_t>> pending = {{value, factor}};
  for (int steps = 0; !pending.empty(); ++steps) {
    auto [part, times] = pending.pop_back_val();
    Operation *op = steps < MaxSteps ? part.getDefiningOp() : nullptr;
    Values operands = op && op->getNumOperands() == 2 ? op->getOperands() : Values();
    if (op && op->is(arith::MulI) && getIntegerConstant(operands[0]))
      std::swap(operands[0], operands[1]);
    std::optional<int64_t> scale =
        op && op->is(arith::MulI) ? getIntegerConstant(operands[1]) : std::nullopt;

    if (std::optional<int64_t> number = getIntegerConstant(part)) {
      constant = multiplyAdd(times, *number, constant);
    } else if (scale) {
      pending.emplace_back(operands[0], multiplyAdd(times, *scale));
    } else if (op && (op->is(arith::AddI) || op->is(arith::SubI))) {
      pending.emplace_back(operands[1], multiplyAdd(times, op->is(arith::AddI) ? 1 : -1));
      pending.emplace_back(operands[0], times);
    } else {
      addTerm(part, times);
      if (isKnownTerm(part, scope))
        continue;
      isKnown = false;
      unknownAlong.add(findAxesBehind(part, scope));
    }
  }
}

void LinearIndex::add(const LinearIndex &other, int64_t factor) {
  for (auto [value, times] : other.terms)
    addTerm(value, multiplyAdd(times, factor));
  constant = multiplyAdd(other.constant, factor, constant);
  isKnown &= other.isKnown;
  unknownAlong.add(other.unknownAlong);
}

bool LinearIndex::operator==(const LinearIndex &other) const {
  return constant == other.constant && terms.size() == other.terms.size() &&
         llvm::all_of(terms, [&](auto term) { return other.getFactor(term.first) == term.second; });
}

Value LinearIndex::build(LoopBuilder &builder, Value variable, Value standIn) const {
  Value sum = builder.index(constant);
  for (auto [term, factor] : terms)
    sum = builder.add(builder.multiply(term == variable ? standIn : term, factor), sum);
  return sum;
}

std::optional<int64_t> LinearIndex::getDistanceFrom(Value value) const {
  return terms.size() == 1 && getFactor(value) == 1 ? std::optional(constant) : std::nullopt;
}

SmallVector<Operation *> getReads(Block &body) {
  SmallVector<Operation *> reads;
  body.walk([&](Operation &op) {
    if (op.is(nest::Extract) || op.is(nest::ExtractFlat) || op.is(memref::Load))
      reads.push_back(&op);
  });
  return reads;
}

Value lookThroughViews(Value buffer) {
  Operation *op = buffer.getDefiningOp();
  bool isView = op && (op->is(memref::Cast) || op->is(memref::ReinterpretCast));
  return isView ? op->getOperand() : buffer;
}

static Access makeAccess(Value tensor, ArrayRef<LinearIndex> indices) {
  Access access{tensor, SmallVector<LinearIndex, 2>(indices)};
  for (auto [index, stride] : llvm::zip(indices, getStrides(getShapeOf(tensor.getType()))))
    access.position.add(index, stride);
  return access;
}

Access getAccess(Operation &op, Operation &scope) {
  Values place = op.getOperands(op.is(memref::Store) ? unsigned(StoreOp::Buffer) : 0);
  SmallVector<LinearIndex, 2> indices;
  for (Value index : llvm::drop_begin(place))
    indices.emplace_back().add(index, 1, scope);
  Value tensor = lookThroughViews(place.front());
  if (op.is(nest::ExtractFlat) || tensor != place.front())
    return {.tensor = tensor, .position = indices.front()};
  return makeAccess(tensor, indices);
}

Access getWrite(Nest nest, Value destination) {
  Shape sizes = nest.getSizes();
  Shape steps = nest.getSteps();
  steps.resize(nest.getRank(), 1);
  SmallVector<LinearIndex, 2> indices;
  for (auto [axis, step] : llvm::zip(nest.getParallelAxes(), steps))
    indices.emplace_back().add(nest.getIndex(axis), sizes[axis] == 1 ? 0 : step, *nest);
  for (auto [index, offset] : llvm::zip(indices, nest.getOffsets()))
    index.add(offset, 1, *nest);
  return makeAccess(destination, indices);
}

std::vector<Access> getAccesses(Nest nest) {
  std::vector<Access> accesses;
  for (Operation *read : getReads(nest.getBody()))
    accesses.push_back(getAccess(*read, *nest));
  if (Value destination = nest.getDestination())
    accesses.push_back(getWrite(nest, destination));
  return accesses;
}

DenseMap<Value, Axes> findAxesUsed(Nest nest) {
  DenseMap<Value, Axes> used;
  for (unsigned axis : llvm::seq(nest.getRank()))
    used[nest.getIndex(axis)] = Axes::only(axis);
  for (Operation &op : nest.getBody()) {
    Axes axes;
    op.walk([&](Operation &inner) {
      for (Value operand : inner.getOperands())
        axes.add(used.lookup(operand));
    });
    for (Value result : op.getResults())
      used[result] = axes;
  }
  return used;
}

std::optional<Transposition> findTransposition(Nest nest) {
  constexpr size_t MaxReads = 4;
  Shape sizes = nest.getSizes();
  auto axes = llvm::filter_to_vector(nest.getParallelAxes(),
                                     [&](unsigned axis) { return sizes[axis] > 1; });
  if (nest.isReduction() || axes.size() < 2)
    return std::nullopt;
  Transposition found{.columns = axes.pop_back_val()};
  for (Operation *read : getReads(nest.getBody())) {
    Access access = getAccess(*read, *nest);
    for (unsigned axis : axes)
      if (access.getStride(nest.getIndex(axis)) == 1 &&
          access.getStride(nest.getIndex(found.columns)) > 1 &&
          (found.reads.empty() || axis == found.rows) && found.reads.size() < MaxReads) {
        found.rows = axis;
        found.reads.push_back(read->getResult());
      }
  }
  return found.reads.empty() ? std::nullopt : std::optional(found);
}

std::optional<std::pair<Value, Value>> getFactors(Nest nest) {
  Operation *product = getDefiningOp(nest.getElement(), ops::Mul);
  unsigned rank = nest.getRank();
  if (!product || rank < 3 || !nest.isReducing(rank - 2) || nest.getCombiner() != Combiner::Dot)
    return std::nullopt;
  Value a = product->getOperand(BinaryOp::Lhs);
  Value b = product->getOperand(BinaryOp::Rhs);
  DenseMap<Value, Axes> used = findAxesUsed(nest);
  if (used.lookup(a).contains(rank - 1) || used.lookup(b).contains(rank - 3))
    return std::nullopt;
  return std::pair(a, b);
}

/// The axes whose indices `index` tells apart. Like the digits of a number, each factor must step
/// over all that the smaller ones can reach.
static Axes findAxesToldApart(Nest nest, const LinearIndex &index) {
  SmallVector<std::pair<int64_t, int64_t>> digits;
  Axes axes;
  for (auto [axis, size] : llvm::enumerate(nest.getSizes()))
    if (int64_t factor = index.getFactor(nest.getIndex(axis)); factor != 0) {
      digits.emplace_back(std::abs(factor), size);
      axes.add(Axes::only(axis));
    }
  llvm::sort(digits);
  double reach = 0;
  for (auto [factor, size] : digits) {
    if (double(factor) <= reach)
      return Axes();
    reach += double(factor) * double(size - 1);
  }
  return index.isKnown ? axes : Axes();
}

bool readsEachElementOnce(Nest nest, Operation &read) {
  Access access = getAccess(read, *nest);
  Axes toldApart;
  for (const LinearIndex &index :
       access.indices.empty() ? ArrayRef(access.position) : ArrayRef(access.indices))
    toldApart.add(findAxesToldApart(nest, index));
  for (auto [axis, size] : llvm::enumerate(nest.getSizes()))
    if (size > 1 && !toldApart.contains(axis))
      return false;
  return read.getBlock() == &nest.getBody();
}

/// The least and the most that a nest's own indices add to an index.
static std::pair<double, double> findReach(Nest nest, const LinearIndex &index) {
  double least = 0;
  double most = 0;
  for (auto [axis, size] : llvm::enumerate(nest.getSizes())) {
    int64_t factor = index.getFactor(nest.getIndex(axis));
    (factor < 0 ? least : most) += double(factor) * double(size - 1);
  }
  return {least, most};
}

/// Whether, along one axis of the tensor, what is read lies wholly before or after what is written.
static bool areApart(Nest nest, const LinearIndex &read, const LinearIndex &written) {
  // At the nest's first point, the two must be a known distance apart.
  LinearIndex distance = read;
  distance.add(written, -1);
  for (unsigned axis : llvm::seq(nest.getRank()))
    distance.terms.erase(nest.getIndex(axis));
  if (!distance.terms.empty())
    return false;
  auto [leastRead, mostRead] = findReach(nest, read);
  auto [leastWritten, mostWritten] = findReach(nest, written);
  auto start = double(distance.constant);
  return start + leastRead > mostWritten || start + mostRead < leastWritten;
}

static bool isHarmless(Nest nest, const Access &read, const Access &write) {
  if (read.indices.empty())
    return false;
  bool isOwnElement = !nest.isReduction();
  for (auto [index, written, size] :
       llvm::zip(read.indices, write.indices, nest.getResultSizes())) {
    if (areApart(nest, index, written))
      return true;
    // Where the window is one element thick, any index will do: it is either the one being
    // written, or outside the window.
    LinearIndex distance = index;
    distance.add(written, -1);
    isOwnElement &= size == 1 || (distance.terms.empty() && distance.constant == 0);
  }
  return isOwnElement;
}

bool canOverwrite(Nest nest, Value tensor) {
  return llvm::all_of(getReads(nest.getBody()), [&](Operation *read) {
    return lookThroughViews(read->getOperand()) != tensor ||
           isHarmless(nest, getAccess(*read, *nest), getWrite(nest, tensor));
  });
}

} // namespace toy
