// An x86 has no instruction for `minimum`. Its `min` is `a < b ? a : b`, which loses a NaN in `a`
// and cannot tell -0 from 0. LLVM mends that with tests and selections that wait for one another,
// and a loop that feeds each minimum into the next, as dynamic programming does, waits with them.
#include "ch6/math/Real.h"
#include "ch6/math/VectorMath.h"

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

void expandExtrema(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    bool isMinimum = call && call->getIntrinsicID() == llvm::Intrinsic::minimum;
    bool isMaximum = call && call->getIntrinsicID() == llvm::Intrinsic::maximum;
    // Beside a constant, LLVM needs no tests.
    if ((!isMinimum && !isMaximum) || llvm::isa<llvm::Constant>(call->getArgOperand(1)))
      continue;
    llvm::IRBuilder<> builder(call);
    formula::Formula scope(builder, call->getType());
    formula::Real a(call->getArgOperand(0));
    formula::Real b(call->getArgOperand(1));
    call->replaceAllUsesWith((isMinimum ? minimum(a, b) : maximum(a, b)).value);
    call->eraseFromParent();
  }
}

} // namespace toy
