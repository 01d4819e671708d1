// The operations that work element by element. A row here is all that it takes to add one: to the
// language, the interpreter, the loops, native code and the GPU.
#include "ch2/dialect/TypeQuery.h"
#include "common/runtime/Error.h"

#include <cmath>

namespace toy {

static std::string explainNoBroadcast(const TypeQuery &query, unsigned i, unsigned j) {
  std::string hint;
  for (Value operand : {query.op.getOperand(i), query.op.getOperand(j)}) {
    Operation *source = operand.getDefiningOp();
    if (source && source->hasTrait(TakesKeepDims) && source->getNumOperands() > ReductionOp::Axis)
      hint = ("; to keep the axis that '" + source->getDefinition().builtin +
              "' takes away, give it keepdims=1")
                 .str();
    else if (hint.empty() && operand.getType().cast<TensorType>().isDynamic())
      hint = " (a size that is found at run time never stretches, not even from 1)";
  }
  return "shapes " + query.formatBoth(i, j) + " do not broadcast" + hint;
}

Type inferElementwise(const TypeQuery &query) {
  Shape result;
  for (unsigned j = 0; j < query.size(); ++j) {
    for (unsigned i = 0; i < j; ++i)
      query.checkBroadcast(i, j, [&] { return explainNoBroadcast(query, i, j); });
    result = broadcast(result, query.getShape(j));
  }
  return query.getTensorType(result, query.promote(query.op.is(ops::Where) ? WhereOp::IfTrue : 0));
}

static Type inferTruth(const TypeQuery &query) {
  checkCondition(query.getShape());
  return query.getTensorType({});
}

/// C's `fmod` is exact, but has the sign of `a`.
static double modulo(double a, double b) {
  double rest = std::fmod(a, b);
  if (rest == 0)
    return std::copysign(0, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

double maximum(double a, double b) {
  if (a == b)
    return std::signbit(a) ? b : a;
  return a > b || std::isnan(a) ? a : b;
}

double minimum(double a, double b) { return -maximum(-a, -b); }

/// An exact function gives the same bits on every engine, so the compiler may compute it too.
constexpr unsigned Exact = KeepsStatic;
constexpr unsigned Rounded = Inexact;

/// An operator has a symbol in the source.
static ToyOp operatorRow(StringRef name, unsigned operands, ElementRule element) {
  return ToyOp({.name = name,
                .operands = operands,
                .traits = Pure | OnTensors | OnFields | Exact,
                .inferType = inferElementwise,
                .element = element});
}

/// A builtin is called by its name.
static ToyOp builtinRow(StringRef name, unsigned operands, unsigned traits, ElementRule element,
                        StringRef help) {
  return ToyOp({.name = name,
                .operands = operands,
                .traits = Pure | OnTensors | OnFields | traits,
                .builtin = name.split('.').second,
                .help = help,
                .inferType = inferElementwise,
                .element = element});
}

static ToyOp truthRow(StringRef name, ElementRule element) {
  return ToyOp({.name = name,
                .operands = 1,
                .traits = Pure | OnTensors | Exact,
                .inferType = inferTruth,
                .element = element});
}

namespace ops {

using X = const double *;

// clang-format off
const ToyOp Add = operatorRow("toy.add", 2, {[](X x) { return x[0] + x[1]; }, "arith.addf", "fadd"});
const ToyOp Sub = operatorRow("toy.sub", 2, {[](X x) { return x[0] - x[1]; }, "arith.subf", "fsub"});
const ToyOp Mul = operatorRow("toy.mul", 2, {[](X x) { return x[0] * x[1]; }, "arith.mulf", "fmul"});
const ToyOp Div = operatorRow("toy.div", 2, {[](X x) { return x[0] / x[1]; }, "arith.divf", "fdiv"});
const ToyOp Neg = operatorRow("toy.neg", 1, {[](X x) { return -x[0]; },       "arith.negf", "fneg"});
const ToyOp Mod = operatorRow("toy.mod", 2, {[](X x) { return modulo(x[0], x[1]); }});
const ToyOp Lt  = operatorRow("toy.lt",  2, {[](X x) { return double(x[0] <  x[1]); }});
const ToyOp Le  = operatorRow("toy.le",  2, {[](X x) { return double(x[0] <= x[1]); }});
const ToyOp Gt  = operatorRow("toy.gt",  2, {[](X x) { return double(x[0] >  x[1]); }});
const ToyOp Ge  = operatorRow("toy.ge",  2, {[](X x) { return double(x[0] >= x[1]); }});
const ToyOp Eq  = operatorRow("toy.eq",  2, {[](X x) { return double(x[0] == x[1]); }});
const ToyOp Ne  = operatorRow("toy.ne",  2, {[](X x) { return double(x[0] != x[1]); }});

const ToyOp Not   = truthRow("toy.not",   {[](X x) { return double(x[0] == 0); }});
const ToyOp Truth = truthRow("toy.truth", {[](X x) { return double(x[0] != 0); }});

const ToyOp Abs     = builtinRow("toy.abs",     1, Exact,   {[](X x) { return std::abs(x[0]); },       "math.absf",      "llvm.fabs"},
                                 "abs(x): each element without its sign");
const ToyOp Sqrt    = builtinRow("toy.sqrt",    1, Exact,   {[](X x) { return std::sqrt(x[0]); },      "math.sqrt",      "llvm.sqrt"},
                                 "sqrt(x): square roots");
const ToyOp Floor   = builtinRow("toy.floor",   1, Exact,   {[](X x) { return std::floor(x[0]); },     "math.floor",     "llvm.floor"},
                                 "floor(x): rounds down");
const ToyOp Maximum = builtinRow("toy.maximum", 2, Exact,   {[](X x) { return maximum(x[0], x[1]); },  "arith.maximumf", "llvm.maximum"},
                                 "maximum(a, b): the larger of each pair");
const ToyOp Minimum = builtinRow("toy.minimum", 2, Exact,   {[](X x) { return minimum(x[0], x[1]); },  "arith.minimumf", "llvm.minimum"},
                                 "minimum(a, b): the smaller of each pair");
const ToyOp Where   = builtinRow("toy.where",   3, Exact,   {[](X x) { return x[0] != 0 ? x[1] : x[2]; }},
                                 "where(c, a, b): a where c is not 0, and b elsewhere");
const ToyOp Exp     = builtinRow("toy.exp",     1, Rounded, {[](X x) { return std::exp(x[0]); },       "math.exp",       "exp"},
                                 "exp(x): e to the power x");
const ToyOp Log     = builtinRow("toy.log",     1, Rounded, {[](X x) { return std::log(x[0]); },       "math.log",       "log"},
                                 "log(x): natural logarithms");
const ToyOp Sin     = builtinRow("toy.sin",     1, Rounded, {[](X x) { return std::sin(x[0]); },       "math.sin",       "sin"},
                                 "sin(x): sines, of radians");
const ToyOp Cos     = builtinRow("toy.cos",     1, Rounded, {[](X x) { return std::cos(x[0]); },       "math.cos",       "cos"},
                                 "cos(x): cosines, of radians");
const ToyOp Tanh    = builtinRow("toy.tanh",    1, Rounded, {[](X x) { return std::tanh(x[0]); },      "math.tanh",      "tanh"},
                                 "tanh(x): hyperbolic tangents");
const ToyOp Pow     = builtinRow("toy.pow",     2, Rounded | KeepsStatic, {[](X x) { return std::pow(x[0], x[1]); }, "math.powf",      "pow"},
                                 "pow(a, b): a to the power b");
// clang-format on

} // namespace ops

} // namespace toy
