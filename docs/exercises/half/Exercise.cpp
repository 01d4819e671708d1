// Exercise: add the element type f16, on a machine that has none.
//
// An f16 has 11 significant bits. The largest is 65504, and below 2^-14 they are evenly spaced,
// 2^-24 apart. f16(x) converts to it, and it joins the rules of promotion as the narrowest type:
// f16 with f16 gives f16, f32 and f64 win over it, and a scalar gives way to a tensor.
//
// A compiler deals with a type that its target lacks by *legalising* it: each f16 is kept in an
// f32, and each result that should be an f16 is rounded to one. The row of toy.f16 is written, and
// says that its result is stored as f32. The rest is yours:
//   1. Lower toy.f16 to arithmetic, with no call, so that it can run on vectors. It must agree with
//      roundToHalf on every bit, the sign of 0 included.
//   2. Write the pass that finds the f16 values. An element-wise operation that gives one converts
//      its operands first, and any operation that gives one rounds its result.
//   3. Follow f16 through toy.if, toy.for and toy.while. Where an f16 meets another type there,
//      report the error "f16 meets another type here", at the `if` or the loop.
#include "docs/exercises/Exercise.h"

#include "ch2/interp/Handlers.h"
#include "ch6/Chapter6.h"
#include "ch6/tools/Tools6.h"

#include "docs/exercises/support/FlatMain.h"

#include <cmath>

using namespace toy;

/// To the nearest. A tie goes to the neighbour whose last bit is 0.
static double roundToHalf(double x) {
  if (x == 0 || !std::isfinite(x))
    return x;
  double spacing = std::ldexp(1, std::max(std::ilogb(x), -14) - 10);
  double rounded = std::nearbyint(x / spacing) * spacing;
  return std::abs(rounded) > 65504 ? x * INFINITY : rounded;
}

static Type inferHalf(const TypeQuery &query) {
  return query.getTensorType(query.getShape(), ElementType::F32);
}

static RuntimeValue evaluateHalf(const Evaluation &e) {
  return e.generate([&](int64_t i) { return roundToHalf(getElements(e.operands[0])[i]); });
}

constexpr OpDefinition Half{.name = "toy.f16",
                            .operands = 1,
                            .traits = Pure | OnTensors,
                            .builtin = "f16",
                            .inferType = inferHalf,
                            .evaluate = evaluateHalf};

/// Takes an f64, and gives the f64 that equals its nearest f16.
static Value buildRounding([[maybe_unused]] Lowering &l, Value x) {
  // Your code goes here.
  return x;
}

static Values lowerHalf(Lowering &l, Operation &op) {
  Value x = l.get(op.getOperand());
  return {l.generate(op.getResult().getType(), l.getExtents(x), [&](ArrayRef<Value> indices) {
    return buildRounding(l, l.convert(l.read(x, indices), ElementType::F64));
  })};
}

/// The operands that the result's type comes from, if that is stored as f32, and else none. The
/// result is an f16 if there are some, and all of them are.
[[maybe_unused]] static Values getDeciders(Operation &op) {
  auto isNarrow = [](Value x) { return getElementType(x.getType()) == ElementType::F32; };
  if (!op.hasTrait(OnTensors) || op.getNumResults() != 1 || !isNarrow(op.getResult()) ||
      op.is(ops::F32))
    return {};
  if (op.is(ops::CastLike))
    return {op.getOperand(BinaryOp::Rhs)};
  if (!op.getDefinition().element.compute && !op.is(ops::MatMul) && !op.is(ops::Stack) &&
      !op.is(ops::Concat))
    return {op.getOperand()};
  Values operands = op.getOperands(op.is(ops::Where) ? WhereOp::IfTrue : 0);
  auto isScalar = [](Value x) { return getShape(x).empty(); };
  if (!llvm::all_of(operands, isScalar))
    llvm::erase_if(operands, isScalar);
  return operands;
}

namespace {

class Legalizer {
public:
  explicit Legalizer(Context &context) : rewriter(context) {}

  void visit(Block &block) {
    // A copy of the list, since the block grows on the way.
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (op->is(Half))
        halves.insert(op->getResult());
      // Your code goes here.
    }
  }

private:
  Rewriter rewriter;
  DenseSet<Value> halves;
};

class Exercise : public Chapter6 {
public:
  Exercise() {
    addOps({&Half});
    loweringRules[&Half] = lowerHalf;
  }

  Pipeline getPipeline() override {
    auto run = [this](Module &module) { Legalizer(context).visit(flattenMain(module).getBody()); };
    return insertBefore("inline", {"legalize-f16", Pass::Required, "Rounds each f16 result", run},
                        Chapter6::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools6>(argc, argv); }
