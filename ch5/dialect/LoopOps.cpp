// Defines the operations of the loop level.
#include "ch5/dialect/LoopOps.h"

#include "ch2/dialect/OpSyntax.h"
#include "ch2/ir/Verifier.h"
#include "ch5/dialect/LoopSyntax.h"

namespace toy {

static void verifySameTypes(Operation &op) {
  for (Value operand : op.getOperands(op.is(arith::Select) ? 1 : 0))
    require(operand.getType() == op.getResult().getType(), "needs operands of its result's type");
}

static void verifyAccess(Operation &op) {
  unsigned buffer = op.is(memref::Store) || op.is(vector::Store) ? 1 : 0;
  auto type = op.getOperand(buffer).getType().dyn_cast<MemRefType>();
  require(type && type.getShape().size() == op.getNumOperands() - buffer - 1,
          "needs a buffer, and an index for each of its axes");
}

static void verifyYields(Operation &op) {
  for (Region &region : op.getRegions())
    requireFlow(region.getBlock().getTerminator().getOperands(), op.getResults(),
                "a yield and results");
}

static void verifyFor(Operation &op) { verifyForLoop(op, 3, scf::Yield); }
static void verifyWhile(Operation &op) { verifyWhileLoop(op, scf::Condition, scf::Yield); }

constexpr Arity Any = atLeast(0);

static constexpr OpDefinition arithmetic(StringLiteral name, unsigned operands,
                                         const OpSyntax *syntax = nullptr) {
  return {name, operands, 1, Pure, verifySameTypes, syntax};
}

static constexpr OpDefinition conversion(StringLiteral name) {
  return {name, 1, 1, Pure, nullptr, &CastSyntax};
}

namespace arith {
const OpDefinition Constant{"arith.constant", 0, 1, Pure, nullptr, &syntax::Constant};
const OpDefinition AddF = arithmetic("arith.addf", 2, &syntax::Arithmetic);
const OpDefinition SubF = arithmetic("arith.subf", 2);
const OpDefinition MulF = arithmetic("arith.mulf", 2);
const OpDefinition DivF = arithmetic("arith.divf", 2);
const OpDefinition RemF = arithmetic("arith.remf", 2);
const OpDefinition NegF = arithmetic("arith.negf", 1);
const OpDefinition MaximumF = arithmetic("arith.maximumf", 2);
const OpDefinition MinimumF = arithmetic("arith.minimumf", 2);
const OpDefinition AddI = arithmetic("arith.addi", 2);
const OpDefinition SubI = arithmetic("arith.subi", 2);
const OpDefinition MulI = arithmetic("arith.muli", 2);
const OpDefinition DivUI = arithmetic("arith.divui", 2);
const OpDefinition MinSI = arithmetic("arith.minsi", 2);
const OpDefinition OrI = arithmetic("arith.ori", 2);
const OpDefinition XOrI = arithmetic("arith.xori", 2);
const OpDefinition ShRUI = arithmetic("arith.shrui", 2);
const OpDefinition Select = arithmetic("arith.select", 3, &syntax::Arithmetic);
const OpDefinition CmpF{"arith.cmpf", 2, 1, Pure, nullptr, &syntax::Comparison};
const OpDefinition CmpI{"arith.cmpi", 2, 1, Pure, nullptr, &syntax::Comparison};
const OpDefinition SIToFP = conversion("arith.sitofp");
const OpDefinition UIToFP = conversion("arith.uitofp");
const OpDefinition FPToSI = conversion("arith.fptosi");
const OpDefinition IndexCast = conversion("arith.index_cast");
} // namespace arith

namespace math {
const OpDefinition AbsF = arithmetic("math.absf", 1);
const OpDefinition Sqrt = arithmetic("math.sqrt", 1);
const OpDefinition Floor = arithmetic("math.floor", 1);
const OpDefinition Exp = arithmetic("math.exp", 1);
const OpDefinition Log = arithmetic("math.log", 1);
const OpDefinition Sin = arithmetic("math.sin", 1);
const OpDefinition Cos = arithmetic("math.cos", 1);
const OpDefinition Tanh = arithmetic("math.tanh", 1);
const OpDefinition PowF = arithmetic("math.powf", 2);
} // namespace math

// A load is not pure: a store between two equal ones may make them differ.
namespace memref {
const OpDefinition Alloc{"memref.alloc", 0, 1, 0, nullptr, &syntax::Allocation};
const OpDefinition Alloca{"memref.alloca", 0, 1, 0, nullptr, &syntax::Allocation};
const OpDefinition Dealloc{"memref.dealloc", 1, 0};
const OpDefinition Load{"memref.load", atLeast(1), 1, 0, verifyAccess, &syntax::Access};
const OpDefinition Store{"memref.store", atLeast(2), 0, 0, verifyAccess, &syntax::Access};
const OpDefinition Prefetch{"memref.prefetch", atLeast(1), 0, 0, verifyAccess, &syntax::Prefetch};
const OpDefinition Copy{"memref.copy", 2, 0, 0, nullptr, &syntax::Copy};
const OpDefinition Global{"memref.global", 0, 0, 0, nullptr, &syntax::Global};
const OpDefinition GetGlobal{"memref.get_global", 0, 1, Pure, nullptr, &syntax::GetGlobal};
const OpDefinition Cast = conversion("memref.cast");
const OpDefinition ReinterpretCast{"memref.reinterpret_cast", 1, 1, Pure, nullptr,
                                   &syntax::Flatten};
} // namespace memref

namespace vector {
const OpDefinition Load{"vector.load", atLeast(1), 1, 0, verifyAccess, &syntax::Access};
const OpDefinition Store{"vector.store", atLeast(2), 0, 0, verifyAccess, &syntax::Access};
const OpDefinition Broadcast = conversion("vector.broadcast");
const OpDefinition FMA = arithmetic("vector.fma", 3);
} // namespace vector

namespace scf {
const OpDefinition If{"scf.if", 1, Any, Pure | Branches, verifyYields, &syntax::If, 2};
const OpDefinition For{"scf.for", atLeast(3), Any, Pure, verifyFor, &syntax::For, 1};
const OpDefinition While{"scf.while", Any, Any, 0, verifyWhile, &syntax::While, 2};
const OpDefinition Yield{"scf.yield", Any, 0, Pure | Terminator};
const OpDefinition Condition{"scf.condition", atLeast(1), 0,
                             Terminator,      nullptr,    &syntax::Condition};
const OpDefinition Parallel{"scf.parallel", 3, 0, 0, nullptr, &syntax::Parallel, 1};
const OpDefinition Reduce{"scf.reduce", 0, 0, Terminator};
const OpDefinition ExecuteRegion{"scf.execute_region",   0, Any, Branches, verifyYields,
                                 &syntax::ExecuteRegion, 1};
} // namespace scf

namespace func {
const OpDefinition Call{"func.call", Any, Any, CallLike, verifyCall, &CallSyntax};
const OpDefinition Return{"func.return", Any, 0, Terminator, verifyReturnedTypes};
} // namespace func

ArrayRef<const OpDefinition *> getLoopLevelOps() {
  using namespace arith;
  using namespace math;
  // clang-format off
  static constexpr const OpDefinition *All[] = {
      &Constant, &AddF, &SubF, &MulF, &DivF, &RemF, &NegF, &MaximumF, &MinimumF,
      &AddI, &SubI, &MulI, &DivUI, &MinSI, &OrI, &XOrI, &ShRUI,
      &Select, &CmpF, &CmpI, &SIToFP, &UIToFP, &FPToSI, &IndexCast,
      &AbsF, &Sqrt, &Floor, &Exp, &Log, &Sin, &Cos, &Tanh, &PowF,
      &memref::Alloc, &memref::Alloca, &memref::Dealloc, &memref::Load, &memref::Store,
      &memref::Prefetch, &memref::Copy, &memref::GetGlobal, &memref::Cast, &memref::ReinterpretCast,
      &vector::Load, &vector::Store, &vector::Broadcast, &vector::FMA,
      &scf::If, &scf::For, &scf::While, &scf::Parallel, &func::Call};
  // clang-format on
  return All;
}

Predicate getPredicate(const Operation &comparison) {
  return Predicate(comparison.getInteger("predicate"));
}

template <typename Concrete> static Concrete getConstantAttr(Value value) {
  Operation *op = getDefiningOp(value, arith::Constant);
  return op ? op->getAttr<Concrete>("value") : Concrete();
}

std::optional<int64_t> getIntegerConstant(Value value) {
  auto attribute = getConstantAttr<IntegerAttr>(value);
  return attribute ? std::optional(attribute.getValue()) : std::nullopt;
}

std::optional<double> getFloatConstant(Value value) {
  auto attribute = getConstantAttr<DenseElementsAttr>(value);
  return attribute ? std::optional(attribute.getElements().front()) : std::nullopt;
}

bool isSerialLoop(const Operation &op) { return op.is(scf::For) || op.is(scf::While); }

std::optional<int64_t> getTripCount(const Operation &loop) {
  std::optional<int64_t> lower = getIntegerConstant(loop.getOperand(0));
  std::optional<int64_t> upper = getIntegerConstant(loop.getOperand(1));
  std::optional<int64_t> step = getIntegerConstant(loop.getOperand(2));
  if (!lower || !upper || !step)
    return std::nullopt;
  return *upper <= *lower ? 0 : llvm::divideCeilSigned(*upper - *lower, *step);
}

} // namespace toy
