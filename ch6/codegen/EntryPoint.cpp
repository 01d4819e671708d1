// The only LLVM IR that stands for nothing in the program.
#include "ch6/codegen/Translator.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace toy {

llvm::FunctionType *Translator::getEntryPointType() {
  return llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()},
                                 false);
}

void Translator::defineEntryPoint(Function function) {
  llvm::Function *entry = createFunction(getEntryPointType(), EntryPointName);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "entry", entry));
  builder.SetCurrentDebugLocation({});
  declare(function)->addFnAttr(llvm::Attribute::NoInline);
  storeSlots(entry->getArg(1),
             call(function, loadSlots(entry->getArg(0), function.getType().getInputs())));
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

  auto *siteType =
      llvm::StructType::get(builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty(),
                            builder.getInt64Ty(), builder.getInt64Ty());
  // The calls that were inlined get rows of their own, after those of the sites.
  std::vector<llvm::Constant *> rows(sites.size());
  for (auto [i, site] : llvm::enumerate(sites)) {
    std::vector<Location> trail = getTrail(site);
    for (int64_t caller = -1; !trail.empty(); trail.pop_back(), caller = std::ssize(rows) - 1) {
      SourcePosition position = sources.getPosition(trail.back());
      (trail.size() == 1 ? rows[i] : rows.emplace_back()) =
          llvm::ConstantStruct::get(siteType, getString(position.file),
                                    getString(position.lineText), builder.getInt64(position.line),
                                    builder.getInt64(position.column), builder.getInt64(caller));
    }
  }
  define("toy_sites", llvm::ConstantArray::get(llvm::ArrayType::get(siteType, rows.size()), rows));
  define("toy_thread_count", builder.getInt64(threadCount));
}

} // namespace toy
