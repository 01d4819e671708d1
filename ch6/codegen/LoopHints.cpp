// LLVM decides for itself which loops to unroll and how to vectorise them. We know where a loop
// came from, so we can sometimes do better. The advice goes in as metadata.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/LoopTypes.h"
#include "ch6/codegen/Translator.h"

namespace toy {

static bool usesVectors(Operation &loop) {
  bool found = false;
  loop.walk([&](Operation &op) {
    found |= llvm::any_of(op.getOperands(), [](Value v) { return v.getType().isa<VectorType>(); });
  });
  return found;
}

bool isOnVectors(Function function) {
  bool isAll = true;
  function.walk([&](Operation &op) { isAll &= !isSerialLoop(op) || usesVectors(op); });
  return isAll;
}

/// A few turns that only add up products, as over a filter's taps. Vectors gain such a loop little,
/// since it must add in order. But once it is written out, the loop around it can have them.
static bool isShortSum(Operation &loop) {
  constexpr int64_t MaxOperations = 400;
  auto onlySums = [&](Operation &op) {
    auto moves = [&](Value index) { return isDefinedInside(index, loop); };
    if (op.is(memref::Store))
      return llvm::none_of(op.getOperands(StoreOp::Indices), moves);
    return llvm::is_contained<const OpDefinition *>({&memref::Load, &ops::Add, &ops::Sub, &ops::Mul,
                                                     &arith::AddI, &arith::SubI, &arith::MulI,
                                                     &scf::Yield},
                                                    &op.getDefinition());
  };
  std::optional<int64_t> turns = getTripCount(loop);
  return turns && llvm::all_of(loop.getBody(), onlySums) &&
         *turns <= MaxOperations / int64_t(countOperations(loop.getBody()));
}

void addLoopHints(llvm::Instruction &backEdge, Operation &loop) {
  llvm::IRBuilder<> builder(&backEdge);
  llvm::LLVMContext &context = builder.getContext();
  SmallVector<llvm::Metadata *> hints = {nullptr}; // The first is the list itself.
  auto add = [&](StringRef name, auto *...values) {
    hints.push_back(llvm::MDNode::get(
        context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(values)...}));
  };
  // A schedule has unrolled all that pays. More would only be more to compile.
  if (usesVectors(loop))
    add("llvm.loop.unroll.disable");
  else if (isShortSum(loop))
    add("llvm.loop.unroll.full");
  // The vectoriser runs several vectors side by side in each turn. That hides the latency of a
  // reduction, but a loop that carries nothing has none.
  if (loop.getNumResults() == 0)
    add("llvm.loop.interleave.count", builder.getInt32(1));
  if (hints.size() == 1)
    return;
  llvm::MDNode *list = llvm::MDNode::getDistinct(context, hints);
  list->replaceOperandWith(0, list);
  backEdge.setMetadata(llvm::LLVMContext::MD_loop, list);
}

} // namespace toy
