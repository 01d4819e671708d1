// The operations that chapter 5 ends with. They are MLIR's own, with MLIR's meaning and text. The
// arithmetic on numbers is chapter 2's: on one number, `ops::Add` is written `arith.addf`.
#pragma once

#include "ch2/dialect/Ops.h"
#include "ch2/ir/OpDefinition.h"
#include "ch2/ir/Operation.h"
#include "ch5/dialect/LoopTypes.h"

namespace toy {

namespace arith {
extern const OpDefinition Constant;

extern const OpDefinition RemF;
extern const OpDefinition AddI, SubI, MulI, DivUI, MinSI, MaxSI, AndI, OrI, XOrI, ShRUI;
extern const OpDefinition CmpF, CmpI;
extern const OpDefinition Select, SIToFP, UIToFP, FPToSI, IndexCast, ExtF, TruncF;
} // namespace arith

namespace math {
/// `a * b + c`, which may be rounded just once.
extern const OpDefinition FMA;
} // namespace math

namespace memref {
/// From the heap and from the stack. The contents are not set. The operands are the
/// sizes of the `?` axes.
extern const OpDefinition Alloc, Alloca, Dealloc;
extern const OpDefinition Load, Store, Copy;
/// (buffer, axis): the size of a `?` axis.
extern const OpDefinition Dim;
/// Like a load, but only asks the cache for an element that will soon be needed.
extern const OpDefinition Prefetch;
/// Both have the name and the elements, so a use needs no look-up. The first stands outside any
/// function.
extern const OpDefinition Global, GetGlobal;
/// The same memory with its shape forgotten, and as one long row.
extern const OpDefinition Cast, ReinterpretCast;
/// (buffer, position, sizes...): the memory from that row-major position on, as a smaller buffer.
extern const OpDefinition View;
/// The same memory with another static shape. The result owns it from then on.
extern const OpDefinition Reshape;
} // namespace memref

namespace vector {
/// Like the memref ones, but for a vector's worth of neighbours.
extern const OpDefinition Load, Store;
/// From one number, from one for each lane, and back to the number in lane {lane}.
extern const OpDefinition Broadcast, FromElements, Extract;
} // namespace vector

namespace scf {
struct ForOp {
  enum : uint8_t { Lower, Upper, Step, Inits };
};
/// As in the Toy dialect, but a `for` has a step.
extern const OpDefinition If, For, While, Yield, Condition;
/// Like a `for`, from 0 in steps of 1. Its turns are independent. It ends in Reduce.
extern const OpDefinition Parallel, Reduce;
/// Runs its region once. It marks a loop nest for the outliner.
extern const OpDefinition ExecuteRegion;
} // namespace scf

namespace func {
extern const OpDefinition Call, Return;
} // namespace func

struct LoadOp {
  enum : uint8_t { Buffer, Indices };
};
struct StoreOp {
  enum : uint8_t { Element, Buffer, Indices };
};
struct CopyOp {
  enum : uint8_t { From, To };
};

namespace attr {
/// Of an arith.constant: an integer, or dense elements of rank 0.
constexpr AttrName<Attribute> Value = "value";
constexpr AttrName<IntegerAttr> Predicate = "predicate";
constexpr AttrName<IntegerAttr> Lane = "lane";
constexpr AttrName<StringAttr> GlobalName = "name";
/// Of a call to the run-time library: text to print, or a path.
constexpr AttrName<StringAttr> Text = "text";
/// Of a memref.alloca with a `?`: the most elements that it can have.
constexpr AttrName<IntegerAttr> Room = "room";
/// Of a store whose element will not be needed soon.
constexpr AttrName<UnitAttr> Nontemporal = "nontemporal";
/// Of an scf.if whose condition seldom holds.
constexpr AttrName<UnitAttr> Unlikely = "unlikely";
} // namespace attr

/// A name for the variable of a loop, or for an index of a nest: `i`, and then `j` inside that.
std::string nameIndex(Value value);

/// They have MLIR's names: an `o` is false for NaN, a `u` true (or unsigned).
enum class Predicate : uint8_t { OEQ, UNE, OLT, OLE, OGT, OGE, EQ, SLT, UGE, NE };
/// The operations of chapter 2 that the first six stand for.
inline constexpr std::array FloatComparisons = {&ops::Eq, &ops::Ne, &ops::Lt,
                                                &ops::Le, &ops::Gt, &ops::Ge};
Predicate getPredicate(const Operation &comparison);

std::optional<int64_t> getIntegerConstant(Value value);
std::optional<double> getFloatConstant(Value value);

/// The most that a size can be: a constant, or the `c` of `min(n, c)`, or else `Dynamic`.
int64_t getUpperBound(Value size);

/// An scf.for or an scf.while: its turns run in order, and may carry values.
bool isSerialLoop(const Operation &op);

/// How often an scf.for or scf.parallel goes round, if its bounds are constants.
std::optional<int64_t> getTripCount(const Operation &loop);

// MLIR's text for the operations of the loop level. It is written, and never read.

namespace syntax {

extern const OpSyntax Constant, Arithmetic, Comparison, Extract;
extern const OpSyntax Allocation, Dim, Access, Prefetch, Copy, Global, GetGlobal, Flatten, View;
extern const OpSyntax If, For, While, Condition, Parallel, ExecuteRegion;

} // namespace syntax

} // namespace toy
