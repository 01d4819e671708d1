// An x86 has no instruction for `minimum`. Its `min` is `a < b ? a : b`, which loses a NaN in `a`
// and cannot tell -0 from 0. LLVM mends that with tests and selections that wait for one another,
// and a loop that feeds each minimum into the next, as dynamic programming does, waits with them.
#include "ch6/math/Real.h"
#include "ch6/math/VectorMath.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace toy {
namespace formula {

/// The two orders differ only if one side is NaN or both are zeros. Then the bits of both together
/// are a NaN, or the lesser zero.
static Real minimum(Real a, Real b) {
  return fromBits(toBits(where(a < b, a, b)) | toBits(where(b < a, b, a)));
}

static Real maximum(Real a, Real b) { return -minimum(-a, -b); }

} // namespace formula

static llvm::IntrinsicInst *asExtremum(llvm::Value *value) {
  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call && llvm::is_contained({llvm::Intrinsic::minimum, llvm::Intrinsic::maximum},
                                    call->getIntrinsicID())
             ? call
             : nullptr;
}

/// What uses `call` in its own block, at any remove. If the block is a loop, this follows the
/// values round into the next turn.
static llvm::SmallSetVector<llvm::Value *, 32> findWaiting(llvm::Instruction *call) {
  constexpr size_t MaxValues = 32;
  llvm::SmallSetVector<llvm::Value *, 32> waiting;
  waiting.insert(call);
  for (size_t i = 0; i < std::min(waiting.size(), MaxValues); ++i)
    for (llvm::User *user : waiting[i]->users())
      if (llvm::cast<llvm::Instruction>(user)->getParent() == call->getParent())
        waiting.insert(user);
  return waiting;
}

/// minimum(minimum(late, a), b) becomes minimum(minimum(b, a), late), if `late` comes from the last
/// turn's result. Each turn then waits for one minimum, and not two. No order changes the answer.
static void takeLateOperandLast(llvm::IntrinsicInst *outer) {
  auto waiting = findWaiting(outer);
  for (unsigned side : {0, 1}) {
    llvm::IntrinsicInst *inner = asExtremum(outer->getArgOperand(side));
    llvm::Value *early = outer->getArgOperand(1 - side);
    if (!inner || inner->getIntrinsicID() != outer->getIntrinsicID() || !inner->hasOneUse() ||
        !waiting.contains(inner) || waiting.contains(early))
      continue;
    unsigned late = waiting.contains(inner->getArgOperand(0)) ? 0 : 1;
    outer->setArgOperand(1 - side, inner->getArgOperand(late));
    inner->setArgOperand(late, early);
    return inner->moveBefore(outer->getIterator());
  }
}

void expandExtrema(llvm::Function &function) {
  SmallVector<llvm::IntrinsicInst *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (llvm::IntrinsicInst *call = asExtremum(&instruction))
      calls.push_back(call);
  llvm::for_each(calls, takeLateOperandLast);
  for (llvm::IntrinsicInst *call : calls) {
    // Beside a constant, LLVM needs no tests.
    if (llvm::isa<llvm::Constant>(call->getArgOperand(1)))
      continue;
    llvm::IRBuilder<> builder(call);
    formula::Formula scope(builder, call->getType());
    formula::Real a(call->getArgOperand(0));
    formula::Real b(call->getArgOperand(1));
    bool isMinimum = call->getIntrinsicID() == llvm::Intrinsic::minimum;
    call->replaceAllUsesWith((isMinimum ? minimum(a, b) : maximum(a, b)).value);
    call->eraseFromParent();
  }
}

} // namespace toy
