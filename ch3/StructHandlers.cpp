// Runs the struct operations in the interpreter.
#include "ch3/StructOps.h"

namespace toy {
namespace {

struct Struct : Object {
  explicit Struct(RuntimeValues fields) : fields(std::move(fields)) {}
  RuntimeValues fields;
};

} // namespace

static RuntimeValue makeStruct(RuntimeValues fields) {
  return {.object = new Struct(std::move(fields))};
}

static RuntimeValue evaluateConstant(Attribute value) {
  if (auto dense = value.dyn_cast<DenseElementsAttr>())
    return makeTensor(dense.getType().getShape(), dense.getElements());
  RuntimeValues fields;
  auto array = value.cast<ArrayAttr>();
  for (Attribute field : array.getElements())
    fields.push_back(evaluateConstant(field));
  return makeStruct(std::move(fields));
}

void addStructHandlers(Handlers &handlers) {
  handlers[&ops::StructConstant] = [](Execution &execution) {
    execution.result() = evaluateConstant(execution.getOp().getAttrs().get("value"));
  };
  handlers[&ops::StructMake] = [](Execution &execution) {
    execution.result() = makeStruct(execution.takeFrom(0));
  };
  handlers[&ops::StructAccess] = [](Execution &execution) {
    execution.result() = execution[0].as<Struct>().fields[execution.getOp().getInteger("index")];
  };
  handlers[&ops::StructInsert] = [](Execution &execution) {
    RuntimeValues fields = execution[0].as<Struct>().fields;
    fields[execution.getOp().getInteger("index")] = execution[1];
    execution.result() = makeStruct(std::move(fields));
  };
}

} // namespace toy
