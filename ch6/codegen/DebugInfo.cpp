// Builds the metadata that LLVM turns into DWARF: a compile unit, subprograms and locations.
#include "ch6/codegen/DebugInfo.h"

#include "ch4/specialize/Specializer.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"

namespace toy {

DebugInfo::DebugInfo(llvm::Module &module, const SourceManager &sources)
    : sources(sources), builder(module) {
  if (std::error_code error = llvm::sys::fs::current_path(directory))
    fail("-g needs the working directory: " + error.message());
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  // DWARF has no number for Toy, and a debugger asks least of C.
  // For a GPU, anything more than `.loc` directives would change the PTX.
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, getFile(sources.getPosition({})), "toyc",
                            /*isOptimized=*/false, /*Flags=*/"", /*RV=*/0, /*SplitName=*/"",
                            module.getTargetTriple().isGPU()
                                ? llvm::DICompileUnit::DebugDirectivesOnly
                                : llvm::DICompileUnit::FullDebug);
}

llvm::DIFile *DebugInfo::getFile(const SourcePosition &position) {
  return builder.createFile(position.file, directory);
}

void DebugInfo::describe(llvm::Function &function, Location loc) {
  // With `toy.f(<2>)` and `toy.f(<3>)` both called `f`, `break f` stops in every clone.
  StringRef name = getGenericName(function.getName());
  name.consume_front("toy.");
  SourcePosition position = sources.getPosition(loc);
  llvm::DIFile *file = getFile(position);
  function.setSubprogram(builder.createFunction(
      file, name, /*LinkageName=*/"", file, position.line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), position.line,
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
}

llvm::DILocation *DebugInfo::locate(llvm::Function &function, Location loc) {
  SourcePosition position = sources.getPosition(loc);
  llvm::DIScope *scope = function.getSubprogram();
  // In the REPL, code that was inlined may come from another file.
  if (llvm::DIFile *file = getFile(position); file != scope->getFile())
    scope = builder.createLexicalBlockFile(scope, file);
  return llvm::DILocation::get(function.getContext(), position.line, position.column, scope);
}

} // namespace toy
