// A loop that calls `exp` can be vectorised only if there is an `exp` for whole vectors. So
// compiled code calls `toy_exp` and its kin, whose bodies the compiler writes itself, for any
// width.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace toy {

/// `name` is the C library's: "exp", "fmod".
llvm::Value *callMathFunction(llvm::IRBuilder<> &builder, llvm::StringRef name,
                              llvm::ArrayRef<llvm::Value *> arguments);

/// "expf", for f32.
std::string getLibraryName(llvm::StringRef name, llvm::Type *type);

struct MathFunction {
  llvm::StringRef name;
  llvm::Function *function;
};
/// Those that the module declares, and that have no body yet.
llvm::SmallVector<MathFunction> findMathFunctions(llvm::Module &module);

/// Tells LLVM's vectoriser that each such function comes for vectors too.
void declareVectorMath(llvm::Module &module);

/// Gives a body to each that is called. The formulas need an instruction that multiplies and adds
/// with one rounding. Without that, or without a formula, the C library does the work, lane by
/// lane.
void defineMathFunctions(llvm::Module &module, bool hasFusedMultiplyAdd);

/// Writes out `llvm.minimum` and `llvm.maximum` for an x86. That has to wait for the vectoriser,
/// which knows a reduction by those names.
void expandExtrema(llvm::Function &function);

} // namespace toy
