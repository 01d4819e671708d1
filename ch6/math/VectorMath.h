// A loop that calls `exp` can be vectorised only if there is an `exp` for whole vectors. So
// compiled code calls `toy_exp` and its kin, whose bodies the compiler writes itself, for any
// width.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace toy {

/// `name` is the C library's: "exp", "fmod".
llvm::Value *callMathFunction(llvm::IRBuilder<> &builder, llvm::StringRef name,
                              llvm::ArrayRef<llvm::Value *> arguments);

/// Null if the module does not declare it.
llvm::Function *findMathFunction(llvm::Module &module, llvm::StringRef name);

/// Tells LLVM's vectoriser that each such function comes for vectors too.
void declareVectorMath(llvm::Module &module);

/// Gives a body to each that is called. The formulas need an instruction that multiplies and adds
/// with one rounding, and without that the C library does the work, lane by lane.
void defineMathFunctions(llvm::Module &module, bool hasFusedMultiplyAdd);

} // namespace toy
