// Exercise: tell specialisation about a new builtin, one_hot(labels, n).
//
// It turns each label into n numbers, of which only the one at that position is 1. So its result
// has the shape of `labels`, with one more axis of size n at the end:
//
//   one_hot([2, 0], 3) is [[0, 0, 1], [1, 0, 0]]
//
// The operation and its handler are written. Its ShapeModel is wrong: mend both functions. A
// ShapeQuery, from ch2/dialect/ShapeRules.h, reads operands and reports bad ones.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch4/Chapter4.h"

using namespace toy;

constexpr OpDefinition OneHot{"toy.one_hot", 2, 1, Pure | OnTensors};

/// The operands from this one on must be static.
static unsigned getFirstStaticOperand(Operation &op) { return op.getNumOperands(); }

static Type inferType(Operation &op) {
  Shape shape(getShape(op.getOperand(0)));
  return TensorType::get(op.getParentFunction().getContext(), shape);
}

static void runOneHot(Execution &execution) {
  ArrayRef<double> labels = getElements(execution[0]);
  RuntimeValue result = makeTensor(getShape(execution.getOp().getResult()));
  llvm::MutableArrayRef<double> elements = getMutableElements(result);
  size_t n = elements.size() / labels.size();
  for (size_t i = 0; i < elements.size(); ++i)
    elements[i] = labels[i / n] == double(i % n) ? 1 : 0;
  execution.result() = result;
}

namespace {

class Exercise : public Chapter4 {
public:
  Exercise() {
    dialect.addOps({&OneHot});
    language.builtins["one_hot"] = {&OneHot};
    handlers[&OneHot] = runOneHot;
    shapeModels[&OneHot] = {getFirstStaticOperand, inferType};
  }
};

} // namespace

int main(int argc, char **argv) { return Exercise().main(argc, argv); }
