// Finds libdevice where clang looks for it, and links in the functions that the kernels need.
#include "ch6/math/VectorMath.h"
#include "ch7/codegen/Ptx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

namespace toy {

static std::vector<std::string> getCudaRoots(StringRef cudaPath) {
  if (!cudaPath.empty())
    return {cudaPath.str()};
  std::vector<std::string> roots;
  for (StringRef variable : {"CUDA_PATH", "CUDA_HOME"})
    if (std::optional<std::string> value = llvm::sys::Process::GetEnv(variable))
      roots.push_back(*value);
  llvm::SmallString<128> ptxas;
  if (auto found = llvm::sys::findProgramByName("ptxas");
      found && !llvm::sys::fs::real_path(*found, ptxas))
    roots.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(ptxas)).str());
  llvm::append_values(roots, "/usr/local/cuda", "/usr/lib/cuda");
  return roots;
}

static std::unique_ptr<llvm::Module> loadLibdevice(llvm::LLVMContext &context, StringRef cudaPath,
                                                   StringRef wanted) {
  constexpr StringLiteral File = "nvvm/libdevice/libdevice.10.bc";
  std::vector<std::string> roots = getCudaRoots(cudaPath);
  for (const std::string &root : roots) {
    auto bytes = llvm::MemoryBuffer::getFile(root + "/" + File);
    if (!bytes)
      continue;
    auto library = llvm::getOwningLazyBitcodeModule(std::move(*bytes), context);
    if (!library)
      fail("cannot read " + root + "/" + File.str() + ": " + llvm::toString(library.takeError()));
    return std::move(*library);
  }
  fail(("'" + wanted + "' on a GPU needs libdevice, but there is no " + File + " under " +
        llvm::join(roots, " or ") +
        "; install the CUDA toolkit, or name its folder with --cuda-path")
           .str());
}

void linkLibdevice(llvm::Module &module, StringRef cudaPath) {
  SmallVector<StringRef> needed;
  for (auto [name, function] : findMathFunctions(module))
    if (name != "fmod") { // `%` has to work without the toolkit, so it keeps its formula.
      function->replaceAllUsesWith(
          module
              .getOrInsertFunction("__nv_" + getLibraryName(name, function->getReturnType()),
                                   function->getFunctionType())
              .getCallee());
      needed.push_back(name);
    }
  if (needed.empty())
    return;

  std::unique_ptr<llvm::Module> library =
      loadLibdevice(module.getContext(), cudaPath, needed.front());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  bool hasFailed =
      llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded);
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      hasFailed |= function.getName().starts_with("__nv_");
    else if (function.getCallingConv() != llvm::CallingConv::PTX_Kernel)
      function.setLinkage(llvm::Function::InternalLinkage);
  }
  if (hasFailed)
    fail("libdevice lacks a function that the kernels need; reinstall the CUDA toolkit");
}

} // namespace toy
