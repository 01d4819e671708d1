// Translates loop-level IR to LLVM IR. Every decision has been taken by now, so it is nearly one to
// one: regions become basic blocks, and a buffer is a bare pointer, since its shape is in its type.
// With a `?`, it is a struct of the pointer and those sizes.
#pragma once

#include "ch2/ir/Function.h"
#include "common/Source.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <functional>

namespace toy {

class DebugInfo;
class Translator;

/// Gives the operation's result, or null if it has none or has bound its results itself.
using TranslationRule = std::function<llvm::Value *(Translator &, Operation &)>;
using TranslationRules = OpTable<TranslationRule>;

void addArithmeticTranslations(TranslationRules &rules);
void addMemoryTranslations(TranslationRules &rules);
void addControlTranslations(TranslationRules &rules);
void addInterruptTranslation(TranslationRules &rules);

/// All four together.
const TranslationRules &getHostTranslationRules();

/// Tells LLVM what to do with an scf.for, of which this is the jump back to the start.
void addLoopHints(llvm::Instruction &backEdge, Operation &loop);
/// Whether each of its loops computes on vectors, or holds one that does.
bool isOnVectors(Function function);

using LLVMValues = SmallVector<llvm::Value *, 4>;

/// The places at which compiled code can fail. It knows them by their positions in this list.
using Sites = std::vector<Location>;

/// A Toy function may be called `exp` or `malloc`, so all but `main` get a prefix.
std::string getSymbolName(Function function);

class Translator {
public:
  Translator(llvm::Module &module, const TranslationRules &rules, Sites &sites)
      : module(module), builder(module.getContext()), rules(rules), sites(sites) {}

  /// Any function that it calls is declared, and may be defined here or in another LLVM module.
  llvm::Function *define(Function function);
  llvm::Function *declare(Function function);

  /// C++ can only call a function whose signature it knew when it was compiled. So this defines a
  /// runtime::EntryPoint, which takes the arguments of `function` from slots, and puts its results
  /// in others.
  void defineEntryPoint(Function function);

  llvm::Type *convert(Type type);
  llvm::Type *convert(ElementType type) {
    return type == ElementType::F32 ? builder.getFloatTy() : builder.getDoubleTy();
  }
  llvm::Value *get(Value value) const { return values.at(value); }
  LLVMValues get(ArrayRef<Value> list) const;
  llvm::Value *getOperand(Operation &op, unsigned i = 0) const { return get(op.getOperand(i)); }
  void bind(ArrayRef<Value> list, ArrayRef<llvm::Value *> translations);

  llvm::Value *getPointer(Value buffer);
  LLVMValues getSizes(Value buffer);
  /// `sizes` are those of the `?` axes.
  llvm::Value *makeBuffer(Type type, llvm::Value *pointer, ArrayRef<Value> sizes);

  /// Gives the operands of the block's terminator.
  LLVMValues translateBlock(Block &block, ArrayRef<llvm::Value *> arguments);

  // Slots are an array in memory, with eight bytes for each number or pointer.
  llvm::Value *createSlots(ArrayRef<Type> types);
  LLVMValues loadSlots(llvm::Value *slots, ArrayRef<Type> types);
  llvm::Value *storeSlots(llvm::Value *slots, ArrayRef<llvm::Value *> stored);
  /// Whether it takes its arguments and gives its results in slots, as the entry point does. LLVM's
  /// time grows with the square of a long list of either.
  bool usesSlots(Function function) const;
  /// `op` is the call in the IR, if there is one.
  LLVMValues call(Function callee, ArrayRef<llvm::Value *> arguments, Operation *op = nullptr);

  llvm::Function *createFunction(llvm::FunctionType *type, const Twine &name);
  /// Gives a function its first block, and goes on there.
  void startBody(llvm::Function *function, Location loc);
  llvm::BasicBlock *createBlock(const Twine &name);
  /// In the entry block, so that a loop does not grow the stack.
  llvm::AllocaInst *createAlloca(llvm::Type *type);
  /// Equal data is kept once.
  llvm::Constant *getGlobal(llvm::Constant *data, const Twine &name);
  llvm::Value *createNumber(double number, Type type);
  llvm::Value *createSite(Operation &op);
  llvm::CallInst *callRuntime(StringRef name, llvm::Type *result,
                              ArrayRef<llvm::Value *> arguments);

  llvm::Module &module;
  llvm::IRBuilder<> builder;
  DebugInfo *debugInfo = nullptr; // Only with -g.

private:
  llvm::FunctionType *getEntryPointType();
  llvm::Value *invoke(Function callee, ArrayRef<llvm::Value *> arguments, Operation *op);
  void setLocation(Location loc);
  void keepBlocksShort();

  const TranslationRules &rules;
  Sites &sites;
  DenseMap<Value, llvm::Value *> values;
  DenseMap<llvm::Constant *, llvm::Constant *> globals;
  DenseMap<Function, bool> failing;
  size_t operationCount = 0, numberCount = 0; // In the function being defined.
};

// How compiled code is started: by the JIT, or by the `main` in ch6/runtime/Main.cpp.

constexpr StringLiteral EntryPointName = "toy_entry";

/// Defines the two constants that ch6/runtime/Main.cpp declares.
void defineStartupData(llvm::Module &module, ArrayRef<Location> sites, const SourceManager &sources,
                       int64_t threadCount);

} // namespace toy
