// The workloads on MLIR, with its default context. Like Toy's, that one is safe from many threads.
#include "test/bench/ir/LookUps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"

namespace toy::bench {

using namespace mlir;

static auto getTensorTypesOf(MLIRContext &context) {
  return [f64 = Float64Type::get(&context)](ArrayRef<int64_t> shape) {
    return RankedTensorType::get(shape, f64);
  };
}

static double timeHit() {
  MLIRContext context;
  return timeHits(getTensorTypesOf(context));
}

static double timeMiss() {
  MLIRContext context;
  return timeMisses(getTensorTypesOf(context));
}

static func::FuncOp buildFunction(MLIRContext &context) {
  OpBuilder builder(&context);
  Location loc = builder.getUnknownLoc();
  auto type = RankedTensorType::get({2, 3}, builder.getF64Type());
  auto function = func::FuncOp::create(loc, "f", builder.getFunctionType({type, type}, {type}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  Value older = function.getArgument(0);
  Value newer = function.getArgument(1);
  for (size_t i = 0; i + 1 < ClonedOps; ++i) {
    Value result;
    if (getOpKind(i) == OpKind::Constant)
      result = arith::ConstantOp::create(builder, loc, DenseElementsAttr::get(type, double(i)));
    else if (getOpKind(i) == OpKind::Add)
      result = arith::AddFOp::create(builder, loc, older, newer);
    else
      result = arith::MulFOp::create(builder, loc, older, newer);
    older = std::exchange(newer, result);
  }
  func::ReturnOp::create(builder, loc, newer);
  return function;
}

static double timeClone() {
  MLIRContext context;
  context.loadDialect<arith::ArithDialect, func::FuncDialect>();
  OwningOpRef<func::FuncOp> original = buildFunction(context);
  OwningOpRef<func::FuncOp> copy;
  double time = measureEach(ClonedOps, [&] { copy = original->clone(); });

  check(succeeded(verify(*copy)), "MLIR's clone is not valid");
  check(copy->front().getOperations().size() == ClonedOps, "MLIR's clone has the wrong size");
  return time;
}

Subject getMLIR() { return {timeHit, timeMiss, timeClone}; }

} // namespace toy::bench
