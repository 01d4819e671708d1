// Declares the math functions, and defines them once the vectoriser has chosen its widths.
#include "ch6/math/VectorMath.h"

#include "ch6/math/Formulas.h"
#include "common/LLVM.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

namespace toy {

using formula::Real;

namespace {
struct MathFunction {
  StringLiteral name;
  llvm::Intrinsic::ID library;
  Real (*build)(ArrayRef<Real> x);
};
} // namespace

constexpr MathFunction MathFunctions[] = {
    {"exp", llvm::Intrinsic::exp, [](ArrayRef<Real> x) { return exp(x[0]); }},
    {"log", llvm::Intrinsic::log, [](ArrayRef<Real> x) { return log(x[0]); }},
    {"sin", llvm::Intrinsic::sin, [](ArrayRef<Real> x) { return sin(x[0]); }},
    {"cos", llvm::Intrinsic::cos, [](ArrayRef<Real> x) { return cos(x[0]); }},
    {"tanh", llvm::Intrinsic::tanh, [](ArrayRef<Real> x) { return tanh(x[0]); }},
    {"pow", llvm::Intrinsic::pow, [](ArrayRef<Real> x) { return pow(x[0], x[1]); }},
    {"fmod", llvm::Intrinsic::not_intrinsic,
     [](ArrayRef<Real> x) { return remainder(x[0], x[1]); }}};

constexpr unsigned Widths[] = {1, 2, 4, 8, 16};

/// `toy_exp`, or `toy_exp.v4` for four lanes.
static std::string getSymbol(StringRef name, unsigned lanes) {
  return "toy_" + name.str() + (lanes == 1 ? "" : ".v" + std::to_string(lanes));
}

static llvm::Function *declare(llvm::Module &module, StringRef symbol, llvm::Type *type,
                               size_t arguments) {
  auto *signature =
      llvm::FunctionType::get(type, SmallVector<llvm::Type *>(arguments, type), false);
  auto *function = cast<llvm::Function>(module.getOrInsertFunction(symbol, signature).getCallee());
  // So that LLVM may move, share and drop its calls.
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  return function;
}

llvm::Value *callMathFunction(llvm::IRBuilder<> &builder, StringRef name,
                              ArrayRef<llvm::Value *> arguments) {
  return builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), getSymbol(name, 1),
                                    arguments.front()->getType(), arguments.size()),
                            arguments);
}

llvm::Function *findMathFunction(llvm::Module &module, StringRef name) {
  return module.getFunction(getSymbol(name, 1));
}

void declareVectorMath(llvm::Module &module) {
  for (const MathFunction &entry : MathFunctions) {
    llvm::Function *scalar = findMathFunction(module, entry.name);
    if (!scalar)
      continue;
    // In LLVM's notation: `N`, the lanes, and a `v` for each argument that is a vector.
    SmallVector<std::string> variants;
    for (unsigned lanes : llvm::drop_begin(Widths)) {
      std::string symbol = getSymbol(entry.name, lanes);
      declare(module, symbol, llvm::FixedVectorType::get(scalar->getReturnType(), lanes),
              scalar->arg_size())
          ->addFnAttr(llvm::Attribute::AlwaysInline);
      variants.push_back("_ZGV_LLVM_N" + std::to_string(lanes) +
                         std::string(scalar->arg_size(), 'v') + "_" + scalar->getName().str() +
                         "(" + symbol + ")");
    }
    scalar->addFnAttr("vector-function-abi-variant", llvm::join(variants, ","));
  }
}

static void define(llvm::Function &function, const MathFunction &entry, bool hasFusedMultiplyAdd) {
  function.setLinkage(llvm::Function::InternalLinkage);
  function.removeFnAttr("vector-function-abi-variant");
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "entry", &function));
  SmallVector<llvm::Value *> arguments(llvm::make_pointer_range(function.args()));
  formula::Formula scope(builder, function.getReturnType());
  if (hasFusedMultiplyAdd || entry.library == llvm::Intrinsic::not_intrinsic)
    builder.CreateRet(entry.build(llvm::to_vector_of<Real>(arguments)).value);
  else
    builder.CreateRet(builder.CreateIntrinsic(entry.library, function.getReturnType(), arguments));
}

void defineMathFunctions(llvm::Module &module, bool hasFusedMultiplyAdd) {
  for (const MathFunction &entry : MathFunctions)
    for (unsigned lanes : Widths) {
      llvm::Function *function = module.getFunction(getSymbol(entry.name, lanes));
      if (function && function->use_empty())
        function->eraseFromParent();
      else if (function && function->isDeclaration())
        define(*function, entry, hasFusedMultiplyAdd);
    }
}

} // namespace toy
