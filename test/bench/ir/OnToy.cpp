// The workloads on Toy's IR.
#include "ch2/dialect/Ops.h"
#include "ch2/ir/Verifier.h"
#include "ch4/cloning/Cloning.h"
#include "test/bench/ir/LookUps.h"

namespace toy::bench {

static double timeHit() {
  Context context;
  return timeHits([&](ArrayRef<int64_t> shape) { return TensorType::get(context, shape); });
}

static double timeMiss() {
  Context context;
  return timeMisses([&](ArrayRef<int64_t> shape) { return TensorType::get(context, shape); });
}

static Function buildFunction(Context &context) {
  auto type = TensorType::get(context, {2, 3});
  auto function =
      Function::create(context, {}, "f", FunctionType::get(context, {type, type}, type));
  Builder builder(context);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  Value older = function.getArgument(0);
  Value newer = function.getArgument(1);
  for (size_t i = 0; i + 1 < ClonedOps; ++i) {
    OpKind kind = getOpKind(i);
    Value result =
        kind == OpKind::Constant
            ? createConstant(builder, DenseElementsAttr::get(context, type, double(i)))
            : builder.createValue(kind == OpKind::Add ? ops::Add : ops::Mul, {older, newer}, type);
    older = std::exchange(newer, result);
  }
  builder.create(ops::Return, newer);
  return function;
}

static double timeClone() {
  Context context;
  Module module(context);
  Function original = buildFunction(context);
  module.push_back(original);
  Function copy;
  double time = measureEach(ClonedOps, [&] { copy = clone(original); });
  module.push_back(copy);

  SourceManager sources;
  Diagnostics diagnostics(sources);
  check(succeeded(verify(module, diagnostics)), "Toy's clone is not valid");
  check(countOperations(copy.getBody()) == ClonedOps, "Toy's clone has the wrong size");
  return time;
}

Subject getToy() { return {timeHit, timeMiss, timeClone}; }

} // namespace toy::bench
