// The nest dialect lives between lowering and scheduling. A nest says what each element is, with a
// region from indices to a scalar, and leaves open the order in which they are computed.
#pragma once

#include "ch5/dialect/LoopOps.h"

#include "llvm/ADT/Sequence.h"

namespace toy {

/// How a nest joins the elements along its reducing axes. `Dot` is the sum inside a product, which
/// may round more than any other.
enum class Combiner : uint8_t { Sum, Dot, Max, Min };

/// A set of a nest's axes.
class Axes {
public:
  Axes() = default;
  explicit Axes(uint64_t bits) : bits(bits) {}
  static Axes only(unsigned axis) { return Axes(uint64_t(1) << axis); }
  static Axes below(unsigned axis) { return Axes(only(axis).bits - 1); }

  bool empty() const { return bits == 0; }
  bool contains(unsigned axis) const { return (bits & only(axis).bits) != 0; }
  void add(Axes others) { bits |= others.bits; }

  uint64_t bits = 0;
};

namespace attr {
constexpr AttrName<IntegerAttr> Reducing = "reducing";
constexpr AttrName<IntegerAttr> Combiner = "combiner";
constexpr AttrName<ArrayAttr> Steps = "steps";
} // namespace attr

namespace nest {

/// The nest: see the class below. The first gives a tensor or a number. The second is what it
/// becomes once its destination is a buffer, and gives nothing.
extern const OpDefinition Compute, ComputeInto;
extern const OpDefinition Yield;

/// One element. A flat one has one index: its position in row-major order.
extern const OpDefinition Extract, ExtractFlat, Insert;
/// Tensors from nothing: with no elements set, from {value}, and from the file {path}, which the
/// run-time function {callee} reads. The operands are the sizes of the `?` axes.
extern const OpDefinition Empty, Constant, Load;
/// (tensor, axis): the size of a `?` axis.
extern const OpDefinition Dim;

struct ExtractOp {
  enum : uint8_t { Tensor, Indices };
};
struct InsertOp {
  enum : uint8_t { Tensor, Element, Indices };
};

} // namespace nest

inline bool isNest(const Operation &op) { return op.is(nest::Compute) || op.is(nest::ComputeInto); }

/// A handle that names the parts of a nest. Its region runs once at each point of a box, and yields
/// an element. Each axis of the box is either *parallel*, and is an axis of the result too, or
/// *reducing*, and the elements along it are combined.
///
/// The operands are the extent of each axis, and then perhaps a destination and an offset for each
/// of its axes. The result is then the destination with that window replaced.
class Nest {
public:
  Nest(Operation &op) : op(&op) {}
  Operation &operator*() const { return *op; }
  Operation *operator->() const { return op; }

  Block &getBody() const { return op->getBody(); }
  unsigned getRank() const { return getBody().getNumArguments(); }
  /// The index of an axis of size 1 is never used, since it is always 0.
  Value getIndex(unsigned axis) const { return getBody().getArgument(axis); }
  Value getElement() const { return getBody().getTerminator().getOperand(); }

  Values getExtents() const { return Values(ArrayRef(op->getOperands()).take_front(getRank())); }
  /// Whether each extent is a constant. None of those is 0.
  bool isStatic() const;
  /// The size to plan for along each axis.
  Shape getSizes() const;
  int64_t countPoints() const { return countElements(getSizes()); }

  Axes getReducingAxes() const;
  bool isReducing(unsigned axis) const { return getReducingAxes().contains(axis); }
  bool isReduction() const { return !getReducingAxes().empty(); }
  Combiner getCombiner() const { return Combiner(op->get(attr::Combiner)); }
  SmallVector<unsigned> getParallelAxes() const;
  Values getResultExtents() const;
  /// The sizes of the parallel axes, and how many elements go into each result.
  Shape getResultSizes() const;
  int64_t countTerms() const;

  /// Null if it makes a new tensor, or a scalar.
  Value getDestination() const;
  Values getOffsets() const { return op->getOperands(getRank() + 1); }
  /// How far apart the window's elements lie along each of its axes. None, if they are neighbours.
  Shape getSteps() const;

private:
  Operation *op;
};

/// The most that an extent can be, which may be `Dynamic`. It is 1 only for the constant 1.
int64_t getSizeToPlanFor(Value extent);

/// The nests in a block, at any depth, in order.
std::vector<Nest> getNests(Block &block);

/// `i`, `j`, `k`, and so on.
std::string nameAxis(size_t axis);
/// "sum", "dot", "max" or "min".
StringRef getName(Combiner combiner);

} // namespace toy
