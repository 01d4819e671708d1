// The nest dialect lives between lowering and scheduling. A nest says what each element is, with a
// region from indices to a scalar, and leaves open the order in which they are computed.
#pragma once

#include "ch2/dialect/Ops.h"
#include "ch2/ir/Operation.h"

namespace toy::attr {
constexpr AttrName<ArrayAttr> Sizes = "sizes";
constexpr AttrName<StringAttr> Kind = "kind";
/// How many tasks a nest is worth.
constexpr AttrName<IntegerAttr> Tasks = "tasks";
} // namespace toy::attr

namespace toy::nest {

/// Each nest has {sizes}: the extent of each of its indices. Its regions end in Yield. The index of
/// an axis of size 1 is never used, since it is always 0.
extern const OpDefinition Generate;
/// A generate into a window of the tensor.
extern const OpDefinition Update;
/// {kind, axis}: combines the elements along one axis, or, with no axis, all of them into an f64.
/// The kinds are max, min, sum, and dot: the sum inside a product, which may round more.
extern const OpDefinition Reduce;
/// The sizes are (m, k, n), and the regions give element (i, k) and element (k, j).
extern const OpDefinition MatMul;
extern const OpDefinition Yield;

/// One element. A flat one has one index: its position in row-major order.
extern const OpDefinition Extract, ExtractFlat, Insert;
/// Tensors from nothing: with no elements set, from {value}, and from the file {path}.
extern const OpDefinition Empty, Constant, Load;

/// Once buffers are assigned, a nest writes to the one that is its first operand.
extern const OpDefinition UpdateInto, ReduceInto, MatMulInto;

struct UpdateOp {
  enum : uint8_t { Destination, Offsets };
};
struct ExtractOp {
  enum : uint8_t { Tensor, Indices };
};
struct InsertOp {
  enum : uint8_t { Tensor, Element, Indices };
};

bool isNest(const Operation &op);
/// Like Block::walk, but visits only nests, and does not look inside them.
void walkNests(Block &block, function_ref<void(Operation &)> visit);
Shape getSizes(const Operation &nest);
Attribute getSizesAttr(Context &context, ArrayRef<int64_t> sizes);

} // namespace toy::nest
