// The operations that chapter 5 ends with. They are MLIR's own, with MLIR's meaning and text.
#pragma once

#include "ch2/ir/Operation.h"
#include "ch5/dialect/LoopTypes.h"

namespace toy {

namespace arith {
/// {value}: an integer, or dense elements of rank 0.
extern const OpDefinition Constant;
/// With {reassoc}, an AddF belongs to a sum whose terms may be added in any order.
extern const OpDefinition AddF, SubF, MulF, DivF, RemF, NegF, MaximumF, MinimumF;
extern const OpDefinition AddI, SubI, MulI, DivUI, MinSI, OrI, XOrI, ShRUI;
/// {predicate}
extern const OpDefinition CmpF, CmpI;
extern const OpDefinition Select, SIToFP, UIToFP, FPToSI, IndexCast;
} // namespace arith

namespace math {
extern const OpDefinition AbsF, Sqrt, Floor, Exp, Log, Sin, Cos, Tanh, PowF;
} // namespace math

namespace memref {
/// From the heap and from the stack. The contents are not set.
extern const OpDefinition Alloc, Alloca, Dealloc;
/// (buffer, indices...), (value, buffer, indices...) and (from, to)
extern const OpDefinition Load, Store, Copy;
/// (buffer, indices...): asks the cache for an element that will soon be needed. Only a hint.
extern const OpDefinition Prefetch;
/// Both have {name, value}, so a use needs no look-up. The first stands outside any function.
extern const OpDefinition Global, GetGlobal;
/// The same memory with its shape forgotten, and as one long row.
extern const OpDefinition Cast, ReinterpretCast;
} // namespace memref

namespace vector {
/// Like the memref ones, but for a vector's worth of neighbours.
extern const OpDefinition Load, Store;
extern const OpDefinition Broadcast, FMA;
} // namespace vector

namespace scf {
/// As in the Toy dialect, but a `for` is (lower, upper, step, initial...).
extern const OpDefinition If, For, While, Yield, Condition;
/// (lower, upper, step), from 0 in steps of 1. Its turns are independent. It ends in Reduce.
extern const OpDefinition Parallel, Reduce;
/// Runs its region once. It marks a loop nest for the outliner.
extern const OpDefinition ExecuteRegion;
} // namespace scf

namespace func {
extern const OpDefinition Call, Return;
} // namespace func

/// Every operation above that is left when chapter 5's passes are done, and is not a terminator.
ArrayRef<const OpDefinition *> getLoopLevelOps();

/// They have MLIR's names: an `o` is false for NaN, a `u` true (or unsigned).
enum class Predicate : uint8_t { OEQ, UNE, OLT, OLE, OGT, OGE, EQ, SLT, UGE };
Predicate getPredicate(const Operation &comparison);

std::optional<int64_t> getIntegerConstant(Value value);
std::optional<double> getFloatConstant(Value value);

/// An scf.for or an scf.while: its turns run in order, and may carry values.
bool isSerialLoop(const Operation &op);

/// How often an scf.for or scf.parallel goes round, if its bounds are constants.
std::optional<int64_t> getTripCount(const Operation &loop);

} // namespace toy
