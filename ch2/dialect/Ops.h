// The Toy dialect: one operation for each thing that a Toy program can do. Each is one row, in the
// file named below, with its type rule and its meaning. Only those that other code names are here.
#pragma once

#include "ch2/ir/Builder.h"
#include "ch2/ir/Verifier.h"

#include <array>

namespace toy {

/// Making one puts it on the dialect's list, and so gives it to the reader, to the front end and to
/// the interpreter.
struct ToyOp : OpDefinition {
  explicit ToyOp(const OpDefinition &row);
  ToyOp(const ToyOp &) = delete; // The list has its address.
};

namespace ops {

ArrayRef<const OpDefinition *> getAll();

// ElementwiseOps.cpp. These broadcast, but for the last two, which take one element.
extern const ToyOp Add, Sub, Mul, Div, Mod, Neg, Lt, Le, Gt, Ge, Eq, Ne;
extern const ToyOp Abs, Sqrt, Floor, Maximum, Minimum, Where, Exp, Log, Sin, Cos, Tanh, Pow;
extern const ToyOp Not, Truth;

// TensorOps.cpp
extern const ToyOp Constant, Zeros, Ones, ZerosLike, Range, Random;
extern const ToyOp Cast, F32, F64, CastLike;
extern const ToyOp Reshape, ReshapeTo, ReshapeLike, Transpose, Permute, Stack, Concat, Take, Dim;

// ReductionOps.cpp
extern const ToyOp Sum, Mean, Max, Min, ArgMax, ArgMin, KeepDims, CumSum, MatMul;

// SubscriptOps.cpp, with Subscripts.h
extern const ToyOp Slice, Update, CheckIndex, CheckWindow;

// EffectOps.cpp
extern const ToyOp CheckBound, CheckStep, CheckSeed, CheckSize, Print, Printf, Load, Read, Save;

// ControlOps.cpp
extern const ToyOp If, For, CountSteps, TakeSteps, While, Yield, Condition, GenericCall, Break,
    Continue, Return;

} // namespace ops

// The operands by name, where they differ in their roles. A name in the plural is the first of a
// list that runs to the end.
struct BinaryOp {
  enum : uint8_t { Lhs, Rhs };
};
struct WhereOp {
  enum : uint8_t { Condition, IfTrue, IfFalse };
};
/// Also toy.dim. A reduction with no axis takes all the elements.
struct ReductionOp {
  enum : uint8_t { Tensor, Axis };
};
struct KeepDimsOp {
  enum : uint8_t { Reduced, Source, Keeps, Axis };
};
struct TakeOp {
  enum : uint8_t { Tensor, Ids, Axis };
};
struct StepsOp {
  enum : uint8_t { Lower, Upper, Step, Turn };
};
struct ReshapeOp {
  enum : uint8_t { Tensor, Dimensions };
};
struct RandomOp {
  enum : uint8_t { Seed, Dimensions };
};
struct SliceOp {
  enum : uint8_t { Tensor, Bounds };
};
struct UpdateOp {
  enum : uint8_t { Tensor, NewPart, Bounds };
};
/// toy.check_window has the length too.
struct CheckIndexOp {
  enum : uint8_t { Tensor, Index, Length };
};
struct ForOp {
  enum : uint8_t { Lower, Upper, Inits };
};

namespace attr {
constexpr AttrName<DenseElementsAttr> Elements = "value";
constexpr AttrName<IntegerAttr> Axis = "axis";
constexpr AttrName<StringAttr> Path = "path";
constexpr AttrName<StringAttr> Format = "format";
/// Of a toy.check_size: how a message names its operand.
constexpr AttrName<StringAttr> Role = "role";
/// Of a toy.for: it ends early, once the last value that it carries is not 0.
constexpr AttrName<UnitAttr> Stops = "stops";
/// Of a toy.print: the text before each tensor, and then the text after the last.
constexpr AttrName<ArrayAttr> Texts = "text";
} // namespace attr

/// Text that chapter 5's operations share.
extern const OpSyntax CastSyntax; // %0 : T to U
extern const OpSyntax CallSyntax; // @f(%0) : (T) -> U

Value createConstant(Builder &builder, DenseElementsAttr value);
Value createScalar(Builder &builder, double value);
/// Gives the result the type that the operation's rule says, if the operands have their shapes.
Value createInferred(Builder &builder, const OpDefinition &definition, ArrayRef<Value> operands,
                     AttributeList attributes = {});

/// Null unless `value` comes from a toy.constant.
DenseElementsAttr getConstant(Value value);
std::optional<double> getScalarConstant(Value value);
/// The shape of a value of ranked tensor type.
ArrayRef<int64_t> getShape(Value value);
/// The type rule of the operations that broadcast.
Type inferElementwise(const TypeQuery &query);
/// The order in which a toy.transpose or a toy.permute takes the axes.
SmallVector<unsigned> getPermutation(const TypeQuery &query);
/// The leading axes of a toy.matmul, which both operands broadcast to.
Shape getBatch(const TypeQuery &query);

/// The sizes that a reshape asks for. One may be -1.
Shape getAskedShape(const TypeQuery &query);
/// How many elements go into each result of a reduction.
int64_t countTerms(const TypeQuery &query);

// Compiled code checks these rules itself where a size is `?`, and takes the words from here.
std::string explainBadReshape(const TypeQuery &query);
std::string explainNoTerms(const TypeQuery &query);

/// Whether a pure operation has a rule that can only be checked at run time, and so has to run.
bool mayFail(Operation &op);

/// Whether it is a return, a break or a continue.
bool isJump(const Operation &op);
/// The innermost loop around an operation, or null.
Operation *getEnclosingLoop(const Operation &op);
/// A loop's body ends in a yield, so a jump that stands there goes inside an `if 1`.
void guardFinalJump(Builder &builder, Block &body);
/// The values that a loop starts by carrying.
Values getInitial(const Operation &loop);

/// The arguments of its body that stand for those.
Values getCarried(Operation &loop);
/// The text that a toy.print writes before operand `i`, or, for the last `i`, at its end.
StringRef getPrintText(Operation &print, unsigned i);

/// These pass NaN on, and take 0 to be above -0.
double maximum(double a, double b);
double minimum(double a, double b);

/// The constants of `random`, which hashes a seed and a position with SplitMix64.
struct RandomRound {
  uint64_t multiplier;
  unsigned shift;
};

constexpr auto RandomRounds = std::to_array<RandomRound>(
    {{0x9E3779B97F4A7C15, 30}, {0xBF58476D1CE4E5B9, 27}, {0x94D049BB133111EB, 31}});

} // namespace toy
