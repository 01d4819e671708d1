// One row for each arithmetic operation. No instruction gets a fast-math flag, so LLVM
// rounds exactly as the interpreter does.
#include "ch5/dialect/LoopOps.h"
#include "ch6/codegen/Translator.h"
#include "ch6/math/VectorMath.h"

namespace toy {

using llvm::Instruction;

static TranslationRule binary(Instruction::BinaryOps opcode) {
  return [opcode](Translator &t, Operation &op) {
    return t.builder.CreateBinOp(opcode, t.getOperand(op, BinaryOp::Lhs),
                                 t.getOperand(op, BinaryOp::Rhs));
  };
}

static TranslationRule intrinsic(llvm::Intrinsic::ID id) {
  return [id](Translator &t, Operation &op) {
    return t.builder.CreateIntrinsic(id, t.convert(op.getResult().getType()),
                                     t.get(op.getOperands()));
  };
}

static TranslationRule mathFunction(StringRef name) {
  return [name](Translator &t, Operation &op) {
    return callMathFunction(t.builder, name, t.get(op.getOperands()));
  };
}

/// For the last column of a row in ch2/dialect/ElementwiseOps.cpp.
static TranslationRule findByName(StringRef name) {
  if (name.starts_with("llvm."))
    return intrinsic(llvm::Intrinsic::lookupIntrinsicID(name));
  if (name == "fneg")
    return [](Translator &t, Operation &op) { return t.builder.CreateFNeg(t.getOperand(op)); };
  for (Instruction::BinaryOps opcode :
       {Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv})
    if (name == Instruction::getOpcodeName(opcode))
      return binary(opcode);
  return mathFunction(name);
}

static TranslationRule conversion(Instruction::CastOps opcode) {
  return [opcode](Translator &t, Operation &op) {
    return t.builder.CreateCast(opcode, t.getOperand(op), t.convert(op.getResult().getType()));
  };
}

static llvm::Value *translateConstant(Translator &t, Operation &op) {
  if (std::optional<double> number = getFloatConstant(op.getResult()))
    return t.createNumber(*number, op.getResult().getType());
  return t.builder.getInt64(getIntegerConstant(op.getResult()).value_or(0));
}

static llvm::Value *translateComparison(Translator &t, Operation &op) {
  using llvm::CmpInst;
  constexpr CmpInst::Predicate Predicates[] = {
      CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE, CmpInst::FCMP_OLT, CmpInst::FCMP_OLE, CmpInst::FCMP_OGT,
      CmpInst::FCMP_OGE, CmpInst::ICMP_EQ,  CmpInst::ICMP_SLT, CmpInst::ICMP_UGE, CmpInst::ICMP_NE};
  return t.builder.CreateCmp(Predicates[size_t(getPredicate(op))], t.getOperand(op, BinaryOp::Lhs),
                             t.getOperand(op, BinaryOp::Rhs));
}

/// To LLVM a number that does not fit gives poison, which would let it delete the check that
/// follows. Frozen, it is merely some integer.
static llvm::Value *translateFloatToInteger(Translator &t, Operation &op) {
  return t.builder.CreateFreeze(t.builder.CreateFPToSI(t.getOperand(op), t.builder.getInt64Ty()));
}

/// The operand is always an i1. On vectors a selection is one instruction, and LLVM's own
/// conversion four.
static llvm::Value *translateTruthToFloat(Translator &t, Operation &op) {
  llvm::Type *type = t.convert(op.getResult().getType());
  return t.builder.CreateSelect(t.getOperand(op), llvm::ConstantFP::get(type, 1),
                                llvm::ConstantFP::get(type, 0));
}

static llvm::Value *translateFromElements(Translator &t, Operation &op) {
  llvm::Value *vector = llvm::PoisonValue::get(t.convert(op.getResult().getType()));
  for (auto [lane, element] : llvm::enumerate(t.get(op.getOperands())))
    vector = t.builder.CreateInsertElement(vector, element, lane);
  return vector;
}

void addArithmeticTranslations(TranslationRules &rules) {
  for (const OpDefinition *definition : ops::getAll())
    if (!definition->element.machineName.empty())
      rules[definition] = findByName(definition->element.machineName);

  rules[&arith::Constant] = translateConstant;

  rules[&arith::AddI] = binary(Instruction::Add);
  rules[&arith::SubI] = binary(Instruction::Sub);
  rules[&arith::MulI] = binary(Instruction::Mul);
  rules[&arith::DivUI] = binary(Instruction::UDiv);
  rules[&arith::AndI] = binary(Instruction::And);
  rules[&arith::OrI] = binary(Instruction::Or);
  rules[&arith::XOrI] = binary(Instruction::Xor);
  rules[&arith::ShRUI] = binary(Instruction::LShr);
  rules[&arith::MinSI] = intrinsic(llvm::Intrinsic::smin);
  rules[&arith::MaxSI] = intrinsic(llvm::Intrinsic::smax);
  rules[&arith::RemF] = mathFunction("fmod");
  // Unlike `fma`, this does not fall back to a slow library call on a machine without one.
  rules[&math::FMA] = intrinsic(llvm::Intrinsic::fmuladd);
  rules[&arith::CmpF] = translateComparison;
  rules[&arith::CmpI] = translateComparison;
  rules[&arith::SIToFP] = conversion(Instruction::SIToFP);
  rules[&arith::UIToFP] = translateTruthToFloat;
  rules[&arith::ExtF] = conversion(Instruction::FPExt);
  rules[&arith::TruncF] = conversion(Instruction::FPTrunc);
  rules[&arith::FPToSI] = translateFloatToInteger;
  rules[&arith::IndexCast] = [](Translator &t, Operation &op) { return t.getOperand(op); };
  rules[&arith::Select] = [](Translator &t, Operation &op) {
    return t.builder.CreateSelect(t.getOperand(op, WhereOp::Condition),
                                  t.getOperand(op, WhereOp::IfTrue),
                                  t.getOperand(op, WhereOp::IfFalse));
  };
  rules[&vector::FromElements] = translateFromElements;
  rules[&vector::Extract] = [](Translator &t, Operation &op) {
    return t.builder.CreateExtractElement(t.getOperand(op), op.get(attr::Lane));
  };
  rules[&vector::Broadcast] = [](Translator &t, Operation &op) {
    return t.builder.CreateVectorSplat(op.getResult().getType().cast<VectorType>().getLanes(),
                                       t.getOperand(op));
  };
}

} // namespace toy
