// Exercise: lower a new operation to a nest.
//
// correlate(x, w) slides the vector w along the last axis of x, and gives a weighted sum at each
// place where all of w fits. Neural networks call that a convolution.
//
//   result[..., i] = sum over k of x[..., i + k] * w[k]
//
// Its row is written. Write its lowering rule, as one nest with a reducing axis, so that every
// later pass can work on it. Any size of x may be `?` or 0, and x and w may differ in element type.
// lowerMatMul, in ch5/lower/LowerReductions.cpp, is the model.
#include "ch2/interp/Handlers.h"
#include "ch5/Chapter5.h"
#include "ch5/tools/Tools5.h"

using namespace toy;

namespace {
struct CorrelateOp {
  enum : uint8_t { Signal, Weights };
};
} // namespace

static Type inferCorrelate(const TypeQuery &query) {
  Shape shape(query.getShape(CorrelateOp::Signal));
  ArrayRef<int64_t> weights = query.getShape(CorrelateOp::Weights);
  if (shape.empty() || weights.size() != 1 || weights[0] == 0 || weights[0] == Dynamic)
    fail("correlate needs an axis, and weights of a static size, not " + query.formatBoth(0, 1));
  if (shape.back() != Dynamic)
    shape.back() = std::max<int64_t>(shape.back() - weights[0] + 1, 0);
  return query.getTensorType(shape, query.promote());
}

static RuntimeValue evaluateCorrelate(const Evaluation &e) {
  ArrayRef<double> signal = getElements(e.operands[CorrelateOp::Signal]);
  ArrayRef<double> weights = getElements(e.operands[CorrelateOp::Weights]);
  int64_t length = getShape(e.operands[CorrelateOp::Signal]).back();
  return e.generate([&](int64_t at) {
    int64_t start = at / e.shape.back() * length + at % e.shape.back();
    double sum = 0;
    for (size_t k = 0; k < weights.size(); ++k)
      sum += signal[start + k] * weights[k];
    return sum;
  });
}

constexpr OpDefinition Correlate{.name = "toy.correlate",
                                 .operands = 2,
                                 .traits = Pure | OnTensors | Inexact,
                                 .builtin = "correlate",
                                 .inferType = inferCorrelate,
                                 .evaluate = evaluateCorrelate};

static Values lowerCorrelate(Lowering &l, Operation &op) {
  // Your code goes here, in place of these zeros.
  return {l.generate(op.getResult().getType(), l.getExtentsOf(op),
                     [&](ArrayRef<Value>) { return l.number(0); })};
}

namespace {

class Exercise : public Chapter5 {
public:
  Exercise() {
    addOps({&Correlate});
    loweringRules[&Correlate] = lowerCorrelate;
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools5>(argc, argv); }
