// Defines the operations of the loop level.
#include "ch5/dialect/LoopOps.h"

#include "ch2/dialect/Ops.h"
#include "ch2/ir/Verifier.h"
#include "ch5/dialect/NestOps.h"
#include "common/runtime/Error.h"

namespace toy {

static void verifySameTypes(Operation &op) {
  for (Value operand : op.getOperands(op.is(arith::Select) ? unsigned(WhereOp::IfTrue) : 0))
    require(operand.getType() == op.getResult().getType(), "needs operands of its result's type");
}

static void verifyAccess(Operation &op) {
  unsigned buffer = op.is(memref::Store) || op.is(vector::Store) ? unsigned(StoreOp::Buffer)
                                                                 : unsigned(LoadOp::Buffer);
  auto type = op.getOperand(buffer).getType().dyn_cast<MemRefType>();
  require(type && type.getShape().size() == op.getNumOperands() - buffer - 1,
          "needs a buffer, and an index for each of its axes");
}

static void verifyYields(Operation &op) {
  for (Region &region : op.getRegions())
    requireFlow(region.getBlock().getTerminator().getOperands(), op.getResults(),
                "a yield and results");
}

static void verifyFor(Operation &op) { verifyForLoop(op, scf::ForOp::Inits, scf::Yield); }
static void verifyWhile(Operation &op) { verifyWhileLoop(op, scf::Condition, scf::Yield); }

/// `c99` for an index, as in MLIR; `c1_i64` for another integer, `f0.5` for an f64, and `f0.5_f32`.
static std::string nameConstant(Value constant) {
  if (std::optional<int64_t> integer = getIntegerConstant(constant)) {
    bool isIndex = constant.getType().cast<ScalarType>().getKind() == ScalarKind::Index;
    return "c" + std::to_string(*integer) + (isIndex ? "" : "_i64");
  }
  std::string name = "f" + formatNumber(getFloatConstant(constant).value_or(0));
  llvm::erase(name, '+');
  ElementType type = getElementType(constant.getType());
  return type == ElementType::F64 ? name : name + '_' + getInfo(type).name;
}

/// How many indices `op` gives to its regions.
static size_t countIndices(Operation &op) {
  if (op.is(scf::For))
    return 1;
  return isNest(op) && !op.getRegion().empty() ? op.getBody().getNumArguments() : 0;
}

std::string nameIndex(Value value) {
  Operation *owner = value.getDefiningOp() ? nullptr : value.getParentBlock()->getParentOp();
  bool isTask = owner && owner->is(scf::Parallel);
  if (!owner || (!isTask && value.getIndex() >= countIndices(*owner)))
    return "";
  size_t depth = value.getIndex();
  for (Operation *outer = owner->getParentOp(); outer; outer = outer->getParentOp())
    depth += isTask ? size_t(outer->is(scf::Parallel)) : countIndices(*outer);
  if (isTask)
    return depth == 0 ? "task" : "task" + std::to_string(depth);
  return nameAxis(depth);
}

constexpr Arity Any = atLeast(0);

static constexpr OpDefinition arithmetic(StringLiteral name, unsigned operands,
                                         const OpSyntax *syntax = nullptr) {
  return {name, operands, 1, Pure, verifySameTypes, syntax};
}

static constexpr OpDefinition conversion(StringLiteral name) {
  return {name, 1, 1, Pure, nullptr, &CastSyntax};
}

namespace arith {
const OpDefinition Constant{.name = "arith.constant",
                            .traits = Pure,
                            .syntax = &syntax::Constant,
                            .suggestName = nameConstant};

const OpDefinition RemF = arithmetic("arith.remf", 2);
const OpDefinition AddI = arithmetic("arith.addi", 2);
const OpDefinition SubI = arithmetic("arith.subi", 2);
const OpDefinition MulI = arithmetic("arith.muli", 2);
const OpDefinition DivUI = arithmetic("arith.divui", 2);
const OpDefinition MinSI = arithmetic("arith.minsi", 2);
const OpDefinition MaxSI = arithmetic("arith.maxsi", 2);
const OpDefinition AndI = arithmetic("arith.andi", 2);
const OpDefinition OrI = arithmetic("arith.ori", 2);
const OpDefinition XOrI = arithmetic("arith.xori", 2);
const OpDefinition ShRUI = arithmetic("arith.shrui", 2);
const OpDefinition Select = arithmetic("arith.select", 3, &syntax::Arithmetic);
const OpDefinition CmpF{"arith.cmpf", 2, 1, Pure, nullptr, &syntax::Comparison};
const OpDefinition CmpI{"arith.cmpi", 2, 1, Pure, nullptr, &syntax::Comparison};
const OpDefinition SIToFP = conversion("arith.sitofp");
const OpDefinition UIToFP = conversion("arith.uitofp");
const OpDefinition FPToSI = conversion("arith.fptosi");
const OpDefinition ExtF = conversion("arith.extf");
const OpDefinition TruncF = conversion("arith.truncf");
const OpDefinition IndexCast = conversion("arith.index_cast");
} // namespace arith

const OpDefinition math::FMA = arithmetic("math.fma", 3);

// A load is not pure: a store between two equal ones may make them differ.
namespace memref {
const OpDefinition Alloc{"memref.alloc", Any, 1, 0, nullptr, &syntax::Allocation};
const OpDefinition Alloca{"memref.alloca", Any, 1, 0, nullptr, &syntax::Allocation};
const OpDefinition Dealloc{"memref.dealloc", 1, 0};
const OpDefinition Load{"memref.load", atLeast(1), 1, 0, verifyAccess, &syntax::Access};
const OpDefinition Store{"memref.store", atLeast(2), 0, 0, verifyAccess, &syntax::Access};
const OpDefinition Prefetch{"memref.prefetch", atLeast(1), 0, 0, verifyAccess, &syntax::Prefetch};
const OpDefinition Copy{"memref.copy", 2, 0, 0, nullptr, &syntax::Copy};
const OpDefinition Dim{"memref.dim", 2, 1, Pure, nullptr, &syntax::Dim};
const OpDefinition Global{"memref.global", 0, 0, 0, nullptr, &syntax::Global};
const OpDefinition GetGlobal{"memref.get_global", 0, 1, Pure, nullptr, &syntax::GetGlobal};
const OpDefinition Cast = conversion("memref.cast");
const OpDefinition ReinterpretCast{"memref.reinterpret_cast", {1, 2}, 1, Pure, nullptr,
                                   &syntax::Flatten};
// MLIR keeps such an offset in the type, and we in the pointer. This is its way to bridge two
// types.
const OpDefinition View{
    "builtin.unrealized_conversion_cast", atLeast(2), 1, Pure, nullptr, &syntax::View};
const OpDefinition Reshape{"builtin.unrealized_conversion_cast", 1, 1, 0, nullptr, &syntax::View};
} // namespace memref

namespace vector {
const OpDefinition Load{"vector.load", atLeast(1), 1, 0, verifyAccess, &syntax::Access};
const OpDefinition Store{"vector.store", atLeast(2), 0, 0, verifyAccess, &syntax::Access};
const OpDefinition Broadcast = conversion("vector.broadcast");
const OpDefinition FromElements{"vector.from_elements", atLeast(1), 1, Pure, nullptr,
                                &syntax::Arithmetic};
const OpDefinition Extract{"vector.extract", 1, 1, Pure, nullptr, &syntax::Extract};
} // namespace vector

namespace scf {
const OpDefinition If{"scf.if", 1, Any, Pure | Branches, verifyYields, &syntax::If, 2};
const OpDefinition For{.name = "scf.for",
                       .operands = atLeast(3),
                       .results = Any,
                       .traits = Pure,
                       .verify = verifyFor,
                       .syntax = &syntax::For,
                       .regions = 1,
                       .suggestName = nameIndex};
const OpDefinition While{"scf.while", Any, Any, 0, verifyWhile, &syntax::While, 2};
const OpDefinition Yield{"scf.yield", Any, 0, Pure | Terminator};
const OpDefinition Condition{"scf.condition", atLeast(1), 0,
                             Terminator,      nullptr,    &syntax::Condition};
const OpDefinition Parallel{.name = "scf.parallel",
                            .operands = 3,
                            .results = 0,
                            .syntax = &syntax::Parallel,
                            .regions = 1,
                            .suggestName = nameIndex};
const OpDefinition Reduce{"scf.reduce", 0, 0, Terminator};
const OpDefinition ExecuteRegion{"scf.execute_region",   0, Any, Branches, verifyYields,
                                 &syntax::ExecuteRegion, 1};
} // namespace scf

namespace func {
const OpDefinition Call{"func.call", Any, Any, CallLike, verifyCall, &CallSyntax};
const OpDefinition Return{"func.return", Any, 0, Terminator, verifyReturnedTypes};
} // namespace func

Predicate getPredicate(const Operation &comparison) {
  return Predicate(comparison.get(attr::Predicate));
}

template <typename Concrete> static Concrete getConstantAttr(Value value) {
  Operation *op = getDefiningOp(value, arith::Constant);
  return op ? op->getAttrs().get(attr::Value).dyn_cast<Concrete>() : Concrete();
}

std::optional<int64_t> getIntegerConstant(Value value) {
  auto attribute = getConstantAttr<IntegerAttr>(value);
  return attribute ? std::optional(attribute.getValue()) : std::nullopt;
}

std::optional<double> getFloatConstant(Value value) {
  auto attribute = getConstantAttr<DenseElementsAttr>(value);
  return attribute ? std::optional(attribute.getElements().front()) : std::nullopt;
}

int64_t getUpperBound(Value size) {
  Operation *limit = getDefiningOp(size, arith::MinSI);
  return getIntegerConstant(limit ? limit->getOperand(BinaryOp::Rhs) : size).value_or(Dynamic);
}

bool isSerialLoop(const Operation &op) { return op.is(scf::For) || op.is(scf::While); }

std::optional<int64_t> getTripCount(const Operation &loop) {
  std::optional<int64_t> lower = getIntegerConstant(loop.getOperand(scf::ForOp::Lower));
  std::optional<int64_t> upper = getIntegerConstant(loop.getOperand(scf::ForOp::Upper));
  std::optional<int64_t> step = getIntegerConstant(loop.getOperand(scf::ForOp::Step));
  if (!lower || !upper || !step)
    return std::nullopt;
  return *upper <= *lower ? 0 : llvm::divideCeilSigned(*upper - *lower, *step);
}

} // namespace toy
