// The only LLVM IR that stands for nothing in the program.
#include "ch6/codegen/EntryPoint.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace toy {

void defineEntryPoint(llvm::Function &function) {
  llvm::IRBuilder<> builder(function.getContext());
  auto *type =
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()}, false);
  llvm::Function *entry = llvm::Function::Create(type, llvm::Function::ExternalLinkage,
                                                 EntryPointName, function.getParent());
  entry->setUWTableKind(llvm::UWTableKind::Sync);
  builder.SetInsertPoint(llvm::BasicBlock::Create(function.getContext(), "entry", entry));
  auto getSlot = [&](llvm::Value *slots, unsigned i) {
    return builder.CreateConstGEP1_64(builder.getDoubleTy(), slots, i);
  };

  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : function.args())
    arguments.push_back(
        builder.CreateLoad(parameter.getType(), getSlot(entry->getArg(0), parameter.getArgNo())));
  llvm::CallInst *call = builder.CreateCall(&function, arguments);
  call->setIsNoInline();

  if (auto *several = dyn_cast<llvm::StructType>(call->getType())) {
    for (unsigned i = 0; i < several->getNumElements(); ++i)
      builder.CreateStore(builder.CreateExtractValue(call, i), getSlot(entry->getArg(1), i));
  } else if (!call->getType()->isVoidTy()) {
    builder.CreateStore(call, entry->getArg(1));
  }
  builder.CreateRetVoid();
}

void defineStartupData(llvm::Module &module, ArrayRef<Location> sites, const SourceManager &sources,
                       int64_t threadCount) {
  llvm::IRBuilder<> builder(module.getContext());
  auto define = [&](StringRef name, llvm::Constant *value) {
    module.insertGlobalVariable(new llvm::GlobalVariable(
        value->getType(), /*isConstant=*/true, llvm::GlobalValue::ExternalLinkage, value, name));
  };
  DenseMap<const char *, llvm::Constant *> strings; // Many sites may share one long line.
  auto getString = [&](std::string_view text) -> llvm::Constant * {
    if (!text.data())
      return llvm::ConstantPointerNull::get(builder.getPtrTy());
    llvm::Constant *&string = strings[text.data()];
    if (!string)
      string = builder.CreateGlobalString(text, "text", /*AddressSpace=*/0, &module);
    return string;
  };

  auto *siteType = llvm::StructType::get(builder.getPtrTy(), builder.getPtrTy(),
                                         builder.getInt64Ty(), builder.getInt64Ty());
  std::vector<llvm::Constant *> rows;
  for (Location site : sites) {
    SourcePosition position = sources.getPosition(site);
    rows.push_back(llvm::ConstantStruct::get(
        siteType, getString(position.file), getString(position.lineText),
        builder.getInt64(position.line), builder.getInt64(position.column)));
  }
  define("toy_sites", llvm::ConstantArray::get(llvm::ArrayType::get(siteType, rows.size()), rows));
  define("toy_thread_count", builder.getInt64(threadCount));
}

} // namespace toy
