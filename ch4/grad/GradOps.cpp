// The rows of those operations. A toy.grad has no meaning of its own: the pass replaces it.
#include "ch2/dialect/TypeQuery.h"
#include "ch3/StructTypes.h"
#include "ch4/grad/Grad.h"
#include "ch4/specialize/Specializer.h"
#include "common/runtime/Error.h"

namespace toy {

static void verifyGrad(Operation &op) {
  StringRef name = requireAttr(op, attr::Callee).getValue();
  Function callee = getCallee(op);
  require(bool(callee), "takes the gradient of '" + name + "', which is not defined");
  ArrayRef<Type> results = callee.getType().getResults();
  Type type = op.getResult().getType();
  require(areCompatible(getTypes(op.getOperands()), callee.getType().getInputs()) &&
              results.size() == 1 && results.front().isa<TensorType>() && isStruct(type) &&
              areCompatible(getFieldTypes(type), {results.front(), op.getOperand().getType()}),
          "does not match the type of '" + name + "'");
}

/// The callee has been specialised by now.
static Type inferGrad(const TypeQuery &query) {
  Function callee = getCallee(query.op);
  auto value = callee.getType().getResults().front().cast<TensorType>();
  if (!value.isRanked())
    return {};
  if (!value.isScalar())
    fail("a gradient needs a scalar result, but '" + getGenericName(callee.getName()).str() +
         "' returns shape " + formatShapes(value) + "; add it up with 'sum' or 'mean'");
  return StructType::get(query.context, {value, query.op.getOperand().getType()});
}

namespace ops {

const OpDefinition Grad{.name = "toy.grad",
                        .operands = atLeast(1),
                        .traits = CallLike,
                        .verify = verifyGrad,
                        .syntax = &CallSyntax,
                        .inferType = inferGrad};

const OpDefinition StopGradient{.name = "toy.stop_gradient",
                                .operands = 1,
                                .traits = Pure | OnTensors | OnFields | KeepsStatic,
                                .builtin = "stop_gradient",
                                .help = "stop_gradient(x): x, with a derivative of 0",
                                .inferType = inferElementwise,
                                .element = {[](const double *x) { return x[0]; }}};

const OpDefinition Chain{.name = "toy.chain",
                         .operands = 2,
                         .traits = Pure | OnTensors,
                         .inferType = inferElementwise,
                         .element = {[](const double *x) { return x[0] == 0 ? 0 : x[0] * x[1]; }}};

const OpDefinition ChainBoth{
    .name = "toy.chain_both",
    .operands = 2,
    .traits = Pure | OnTensors,
    .inferType = inferElementwise,
    .element = {[](const double *x) { return x[0] == 0 || x[1] == 0 ? 0 : x[0] * x[1]; }}};

const OpDefinition ChainOver{
    .name = "toy.chain_over",
    .operands = 2,
    .traits = Pure | OnTensors,
    .inferType = inferElementwise,
    .element = {[](const double *x) { return x[0] == 0 ? 0 : x[0] / x[1]; }}};

} // namespace ops
} // namespace toy
