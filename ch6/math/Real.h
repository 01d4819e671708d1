// Arithmetic that builds LLVM IR, so that a function of numbers can be written as a formula. A Real
// may be one number or a vector of them, and the formula is the same.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

namespace toy::formula {

/// While it lives, this thread's formulas go into `builder`, and their numbers have this type.
struct Formula {
  Formula(llvm::IRBuilder<> &builder, llvm::Type *type)
      : builder(builder), type(type), outer(std::exchange(current, this)) {}
  ~Formula() { current = outer; }

  llvm::IRBuilder<> &builder;
  llvm::Type *type;
  Formula *outer;
  static inline thread_local Formula *current = nullptr;
};

inline llvm::IRBuilder<> &ir() { return Formula::current->builder; }

struct Real {
  Real(double number) : value(llvm::ConstantFP::get(Formula::current->type, number)) {}
  explicit Real(llvm::Value *value) : value(value) {}
  llvm::Value *value;
};

struct Truth {
  llvm::Value *value;
};

/// The bits of a Real, as an unsigned integer.
struct Bits {
  Bits(uint64_t number) : value(llvm::ConstantInt::get(getType(), number)) {}
  explicit Bits(llvm::Value *value) : value(value) {}
  static llvm::Type *getType() {
    llvm::Type *real = Formula::current->type;
    return real->getWithNewType(ir().getIntNTy(real->getScalarSizeInBits()));
  }
  llvm::Value *value;
};

inline Real operator-(Real a) { return Real(ir().CreateFNeg(a.value)); }
inline Real operator+(Real a, Real b) { return Real(ir().CreateFAdd(a.value, b.value)); }
inline Real operator-(Real a, Real b) { return Real(ir().CreateFSub(a.value, b.value)); }
inline Real operator*(Real a, Real b) { return Real(ir().CreateFMul(a.value, b.value)); }
inline Real operator/(Real a, Real b) { return Real(ir().CreateFDiv(a.value, b.value)); }

inline Truth operator<(Real a, Real b) { return {ir().CreateFCmpOLT(a.value, b.value)}; }
inline Truth operator>(Real a, Real b) { return b < a; }
inline Truth equal(Real a, Real b) { return {ir().CreateFCmpOEQ(a.value, b.value)}; }
inline Truth operator!(Truth a) { return {ir().CreateNot(a.value)}; }
inline Truth operator&&(Truth a, Truth b) { return {ir().CreateAnd(a.value, b.value)}; }
inline Truth operator||(Truth a, Truth b) { return {ir().CreateOr(a.value, b.value)}; }

inline Bits operator+(Bits a, Bits b) { return Bits(ir().CreateAdd(a.value, b.value)); }
inline Bits operator-(Bits a, Bits b) { return Bits(ir().CreateSub(a.value, b.value)); }
inline Bits operator|(Bits a, Bits b) { return Bits(ir().CreateOr(a.value, b.value)); }
inline Bits operator<<(Bits a, int count) { return Bits(ir().CreateShl(a.value, count)); }
inline Bits operator>>(Bits a, int count) { return Bits(ir().CreateLShr(a.value, count)); }
inline Truth isBitSet(Bits a, int bit) {
  return {ir().CreateIsNotNull(ir().CreateAnd(a.value, uint64_t(1) << bit))};
}
inline Bits toBits(Real a) { return Bits(ir().CreateBitCast(a.value, Bits::getType())); }
inline Real fromBits(Bits a) { return Real(ir().CreateBitCast(a.value, Formula::current->type)); }

inline Real where(Truth condition, Real a, Real b) {
  return Real(ir().CreateSelect(condition.value, a.value, b.value));
}

template <typename... Operands> Real intrinsic(llvm::Intrinsic::ID id, Operands... operands) {
  return Real(ir().CreateIntrinsic(id, Formula::current->type, {operands.value...}));
}
/// a * b + c, rounded once.
inline Real fma(Real a, Real b, Real c) { return intrinsic(llvm::Intrinsic::fma, a, b, c); }
inline Real abs(Real a) { return intrinsic(llvm::Intrinsic::fabs, a); }
inline Real floor(Real a) { return intrinsic(llvm::Intrinsic::floor, a); }
inline Real copysign(Real a, Real sign) { return intrinsic(llvm::Intrinsic::copysign, a, sign); }

/// Goes on in a new block if the `rare` condition holds in any lane. Returns the other way's block.
inline llvm::BasicBlock *enterIfAny(Truth rare) {
  llvm::Function *function = ir().GetInsertBlock()->getParent();
  auto *then = llvm::BasicBlock::Create(ir().getContext(), "rare", function);
  auto *otherwise = llvm::BasicBlock::Create(ir().getContext(), "usual", function);
  bool isVector = rare.value->getType()->isVectorTy();
  ir().CreateCondBr(isVector ? ir().CreateOrReduce(rare.value) : rare.value, then, otherwise,
                    llvm::MDBuilder(ir().getContext()).createUnlikelyBranchWeights());
  ir().SetInsertPoint(then);
  return otherwise;
}

// `exp` and its kin, as plain arithmetic. Each builds the body of a function, and gives its result.

Real exp(Real x);
Real log(Real x);
Real sin(Real x);
Real cos(Real x);
Real tanh(Real x);
Real pow(Real x, Real y);
/// As C's `fmod`: exact, and with the sign of `a`.
Real remainder(Real a, Real b);

} // namespace toy::formula
