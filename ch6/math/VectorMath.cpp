// Declares the math functions, and defines them once the vectoriser has chosen its widths.
#include "ch6/math/VectorMath.h"

#include "ch6/math/Real.h"
#include "common/LLVM.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

namespace toy {

using formula::Real;

using FormulaBuilder = Real (*)(ArrayRef<Real> x);

/// Null if there is none.
static FormulaBuilder findFormula(StringRef name) {
  return llvm::StringSwitch<FormulaBuilder>(name)
      .Case("exp", [](ArrayRef<Real> x) { return exp(x[0]); })
      .Case("log", [](ArrayRef<Real> x) { return log(x[0]); })
      .Case("sin", [](ArrayRef<Real> x) { return sin(x[0]); })
      .Case("cos", [](ArrayRef<Real> x) { return cos(x[0]); })
      .Case("tanh", [](ArrayRef<Real> x) { return tanh(x[0]); })
      .Case("pow", [](ArrayRef<Real> x) { return pow(x[0], x[1]); })
      .Case("fmod", [](ArrayRef<Real> x) { return remainder(x[0], x[1]); })
      .Default(nullptr);
}

/// On a math function: the C library's name for it.
constexpr StringLiteral NameAttr = "toy-math";
constexpr StringLiteral VariantsAttr = "vector-function-abi-variant";

std::string getLibraryName(StringRef name, llvm::Type *type) {
  return name.str() + (type->getScalarType()->isFloatTy() ? "f" : "");
}

/// `toy_exp`, `toy_expf` for f32, or `toy_exp.v4` for four lanes.
static llvm::Function *declare(llvm::Module &module, StringRef name, llvm::Type *type,
                               size_t arguments) {
  std::string symbol = "toy_" + getLibraryName(name, type);
  if (auto *vector = dyn_cast<llvm::FixedVectorType>(type))
    symbol += ".v" + std::to_string(vector->getNumElements());
  auto *signature =
      llvm::FunctionType::get(type, SmallVector<llvm::Type *>(arguments, type), false);
  auto *function = cast<llvm::Function>(module.getOrInsertFunction(symbol, signature).getCallee());
  function->addFnAttr(NameAttr, name);
  // So that LLVM may move, share and drop its calls.
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  if (type->isVectorTy())
    function->addFnAttr(llvm::Attribute::AlwaysInline);
  return function;
}

llvm::Value *callMathFunction(llvm::IRBuilder<> &builder, StringRef name,
                              ArrayRef<llvm::Value *> arguments) {
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(declare(module, name, arguments.front()->getType(), arguments.size()),
                            arguments);
}

SmallVector<MathFunction> findMathFunctions(llvm::Module &module) {
  SmallVector<MathFunction> found;
  for (llvm::Function &function : module)
    if (function.isDeclaration() && function.hasFnAttribute(NameAttr))
      found.push_back({function.getFnAttribute(NameAttr).getValueAsString(), &function});
  return found;
}

void declareVectorMath(llvm::Module &module) {
  for (auto [name, scalar] : findMathFunctions(module)) {
    if (scalar->getReturnType()->isVectorTy())
      continue;
    // In LLVM's notation: `N`, the lanes, and a `v` for each argument that is a vector.
    SmallVector<std::string> variants;
    for (unsigned lanes : {2, 4, 8, 16}) {
      llvm::Function *vector =
          declare(module, name, llvm::FixedVectorType::get(scalar->getReturnType(), lanes),
                  scalar->arg_size());

      variants.push_back(("_ZGV_LLVM_N" + Twine(lanes) + std::string(scalar->arg_size(), 'v') +
                          "_" + scalar->getName() + "(" + vector->getName() + ")")
                             .str());
    }
    scalar->addFnAttr(VariantsAttr, llvm::join(variants, ","));
  }
}

static llvm::Value *callLibraryForEachLane(llvm::IRBuilder<> &builder, StringRef name,
                                           ArrayRef<llvm::Value *> arguments) {
  llvm::Type *type = arguments.front()->getType();
  auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  if (!vector) {
    auto *signature =
        llvm::FunctionType::get(type, SmallVector<llvm::Type *>(arguments.size(), type), false);
    return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                  getLibraryName(name, type), signature),
                              arguments);
  }
  llvm::Value *result = llvm::PoisonValue::get(type);
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    auto elements = llvm::map_to_vector(arguments, [&](llvm::Value *argument) {
      return builder.CreateExtractElement(argument, lane);
    });
    result =
        builder.CreateInsertElement(result, callLibraryForEachLane(builder, name, elements), lane);
  }
  return result;
}

void defineMathFunctions(llvm::Module &module, bool hasFusedMultiplyAdd) {
  for (auto [name, function] : findMathFunctions(module)) {
    if (function->use_empty()) {
      function->eraseFromParent();
      continue;
    }
    function->setLinkage(llvm::Function::InternalLinkage);
    function->removeFnAttr(VariantsAttr);
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "entry", function));
    SmallVector<llvm::Value *> arguments(llvm::make_pointer_range(function->args()));
    formula::Formula scope(builder, function->getReturnType());
    FormulaBuilder build = hasFusedMultiplyAdd ? findFormula(name) : nullptr;
    builder.CreateRet(build ? build(llvm::to_vector_of<Real>(arguments)).value
                            : callLibraryForEachLane(builder, name, arguments));
  }
}

} // namespace toy
