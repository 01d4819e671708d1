// Exercise: tell specialisation about a new builtin, one_hot(labels, n).
//
// It turns each label into n numbers, of which only the one at that position is 1. So its result
// has the shape of `labels`, with one more axis of size n at the end:
//
//   one_hot([2, 0], 3) is [[0, 0, 1], [1, 0, 0]]
//
// The row and its meaning are written. Mend the two functions that give it its type. A TypeQuery,
// from ch2/dialect/TypeQuery.h, reads operands and reports bad ones.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "ch4/Chapter4.h"
#include "ch4/tools/Tools4.h"

using namespace toy;

namespace {
struct OneHotOp {
  enum : uint8_t { Labels, Count };
};
} // namespace

static bool isStaticOperand(Operation &, unsigned) { return false; }

static Type inferOneHot(const TypeQuery &query) {
  Shape shape(query.getShape(OneHotOp::Labels));
  return query.getTensorType(shape);
}

static RuntimeValue evaluateOneHot(const Evaluation &e) {
  ArrayRef<double> labels = getElements(e.operands[OneHotOp::Labels]);
  int64_t n = e.shape.back();
  return e.generate([&](int64_t i) { return labels[i / n] == double(i % n) ? 1 : 0; });
}

constexpr OpDefinition OneHot{.name = "toy.one_hot",
                              .operands = 2,
                              .traits = Pure | OnTensors,
                              .builtin = "one_hot",
                              .needsStatic = isStaticOperand,
                              .inferType = inferOneHot,
                              .evaluate = evaluateOneHot};

namespace {

class Exercise : public Chapter4 {
public:
  Exercise() { addOps({&OneHot}); }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools4>(argc, argv); }
