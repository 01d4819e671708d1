// Exercise: add a function to the run-time library.
//
// require_finite(x) stops the program if an element of x is infinite or NaN, with an error at the
// call such as "element 3 is not finite". That is the first such element, in row-major order.
// The builtin, its operation and its lowering are here already. Two things are missing:
//   1. The function that compiled code calls. -emit=llvm shows the call, and ch6/runtime/Exports.h
//      says what the arguments are and how to fail.
//   2. Its row in `exports`, without which the JIT cannot link the call.
#include "ch6/Chapter6.h"
#include "ch6/tools/Tools6.h"

#include <cmath>

using namespace toy;

// Your function goes here.

constexpr OpDefinition RequireFinite{.name = "toy.require_finite",
                                     .operands = 1,
                                     .results = 0,
                                     .traits = OnTensors,
                                     .builtin = "require_finite"};

static Values lowerRequireFinite(Lowering &l, Operation &op) {
  Value x = l.get(op.getOperand(0));
  // The function takes a buffer of doubles. A scalar goes as a tensor of one element.
  Shape shape = isFloat(x.getType()) ? Shape{1} : Shape(getShapeOf(x.getType()));
  Values extents = isFloat(x.getType()) ? Values{l.index(1)} : l.getExtents(x);
  Value doubles =
      l.generate(TensorType::get(l.getContext(), shape), extents, [&](ArrayRef<Value> at) {
        return l.convert(l.readBroadcast(x, at), ElementType::F64);
      });
  l.callRuntime("toy_require_finite", doubles);
  return {};
}

namespace {

class Exercise : public Chapter6 {
public:
  Exercise() {
    addOps({&RequireFinite});
    loweringRules[&RequireFinite] = lowerRequireFinite;
    // Your row goes here.
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools6>(argc, argv); }
