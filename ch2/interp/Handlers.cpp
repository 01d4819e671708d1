// Applies an operation's type rule and then its meaning, and passes effects to the run-time
// library.
#include "ch2/interp/Handlers.h"

#include "common/runtime/Error.h"
#include "common/runtime/Npy.h"

namespace toy {

TypeQuery getTypeQuery(Execution &execution) {
  SmallVector<OperandInfo, 4> operands;
  for (unsigned i = 0; i < execution.size(); ++i)
    operands.push_back({getShape(execution[i]), execution[i].type, execution[i].number});
  return {execution.getModule().getContext(), execution.getOp(), std::move(operands)};
}

static void runWithTypeRule(Execution &execution, RuntimeValue (*evaluate)(const Evaluation &)) {
  TypeQuery query = getTypeQuery(execution);
  auto type = query.inferType().cast<TensorType>();
  execution.result() = convert(evaluate({execution, query, type.getShape(), type.getElementType()}),
                               type.getElementType());
}

static RuntimeValue evaluateElementwise(const Evaluation &e) {
  auto *compute = e.getOp().getDefinition().element.compute;
  RuntimeValues inputs;
  for (unsigned i = 0; i < e.operands.size(); ++i) {
    bool isCondition = e.getOp().is(ops::Where) && i == WhereOp::Condition;
    inputs.push_back(
        broadcastTo(isCondition ? e.operands[i] : convert(e.operands[i], e.type), e.shape));
  }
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
    if (execution[i].object || execution[i].type != ElementType::F64)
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

std::string encodeElements(ArrayRef<double> elements, ElementType type) {
  std::string bytes(elements.size() * getInfo(type).bytes, 0);
  for (auto [i, element] : llvm::enumerate(elements))
    getInfo(type).store(element, bytes.data(), int64_t(i));
  return bytes;
}

void Effects::save(StringRef path, ArrayRef<double> elements, ArrayRef<int64_t> shape,
                   ElementType type) {
  runtime::saveNpy(path.str(), {encodeElements(elements, type).data(), shape, type});
}

std::string Effects::read(StringRef path) { return runtime::readBytes(path.str()); }

Shape Effects::measure(StringRef path, ArrayRef<int64_t> wanted) {
  std::vector<int64_t> found = runtime::readNpyShape(path.str());
  runtime::checkNpyShape(path.str(), found, wanted);
  return {found.begin(), found.end()};
}

void Effects::load(StringRef path, llvm::MutableArrayRef<double> elements,
                   ArrayRef<int64_t> shape) {
  runtime::loadNpy(path.str(), {elements.data(), shape});
}

} // namespace toy
