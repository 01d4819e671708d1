// Applies an operation's type rule and then its meaning, and passes effects to the run-time
// library.
#include "ch2/interp/Handlers.h"

#include "common/runtime/Error.h"
#include "common/runtime/Npy.h"
#include "common/runtime/Print.h"

namespace toy {

TypeQuery getTypeQuery(Execution &execution) {
  SmallVector<OperandInfo, 4> operands;
  for (unsigned i = 0; i < execution.size(); ++i)
    operands.push_back({getShape(execution[i]), execution[i].number});
  return {execution.getModule().getContext(), execution.getOp(), std::move(operands)};
}

static void runWithTypeRule(Execution &execution, RuntimeValue (*evaluate)(const Evaluation &)) {
  TypeQuery query = getTypeQuery(execution);
  execution.result() =
      evaluate({execution, query, query.inferType().cast<TensorType>().getShape()});
}

static RuntimeValue evaluateElementwise(const Evaluation &e) {
  auto *compute = e.getOp().getDefinition().element.compute;
  RuntimeValues inputs;
  for (unsigned i = 0; i < e.operands.size(); ++i)
    inputs.push_back(broadcastTo(e.operands[i], e.shape));
  return e.generate([&](int64_t position) {
    std::array<double, 3> arguments{};
    for (size_t i = 0; i < inputs.size(); ++i)
      arguments[i] = getElements(inputs[i])[position];
    return compute(arguments.data());
  });
}

/// Counters and conditions are scalars, and have no shapes to work out.
static void runElementwise(Execution &execution) {
  std::array<double, 3> arguments{};
  for (unsigned i = 0; i < execution.size(); ++i) {
    if (execution[i].object)
      return runWithTypeRule(execution, evaluateElementwise);
    arguments[i] = execution[i].number;
  }
  execution.result() = {.number =
                            execution.getOp().getDefinition().element.compute(arguments.data())};
}

Handler makeHandler(const OpDefinition &definition) {
  if (definition.element.compute)
    return runElementwise;
  if (definition.evaluate)
    return [&definition](Execution &execution) { runWithTypeRule(execution, definition.evaluate); };
  return definition.run;
}

void failInternally(const Twine &what) { fail((FaultPrefix + what).str()); }

void Effects::printText(StringRef text) { runtime::printText(text); }

void Effects::printTensor(ArrayRef<double> elements, ArrayRef<int64_t> shape) {
  runtime::printTensor(elements.data(), shape);
}

void Effects::endPrint() { runtime::endPrint(); }

void Effects::printConverted(StringRef conversion, ArrayRef<double> elements) {
  runtime::printConverted(conversion, elements);
}

void Effects::endPrintf() { runtime::endPrintf(); }

void Effects::save(StringRef path, ArrayRef<double> elements, ArrayRef<int64_t> shape) {
  runtime::saveNpy(path.str(), elements.data(), shape);
}

void Effects::load(StringRef path, llvm::MutableArrayRef<double> elements,
                   ArrayRef<int64_t> shape) {
  runtime::loadNpy(path.str(), elements.data(), shape);
}

} // namespace toy
