// LLVM's own table for libmvec lacks tanh and AVX-512, so the names are built here from the vector
// function ABI: `_ZGV`, a letter for the instruction set, `N`, the lanes, and a `v` for each
// vector.
#include "ch6/codegen/VectorMath.h"

#include "common/LLVM.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/StringSaver.h"

namespace toy {

static std::vector<llvm::VecDesc> findVectorFunctions(const llvm::StringMap<bool> &features) {
  struct InstructionSet {
    StringLiteral feature;
    StringLiteral letter;
    unsigned lanes;
  };
  constexpr InstructionSet Sets[] = {{"sse2", "b", 2}, {"avx2", "d", 4}, {"avx512f", "e", 8}};
  static llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);

  auto libmvec = llvm::sys::DynamicLibrary::getPermanentLibrary("libmvec.so.1");
  std::vector<llvm::VecDesc> found;
  for (StringRef name : {"exp", "log", "sin", "cos", "tanh", "pow"})
    for (const InstructionSet &set : Sets) {
      std::string signature = "N" + std::to_string(set.lanes) + (name == "pow" ? "vv" : "v");
      StringRef symbol = saver.save("_ZGV" + set.letter + signature + "_" + name);
      if (features.lookup(set.feature) && libmvec.getAddressOfSymbol(symbol.str().c_str()))
        found.emplace_back(saver.save("llvm." + name + ".f64"), symbol,
                           llvm::ElementCount::getFixed(set.lanes), /*Masked=*/false,
                           saver.save("_ZGV_LLVM_" + signature), std::nullopt);
    }
  return found;
}

void addVectorMath(llvm::TargetLibraryInfoImpl &library, const llvm::StringMap<bool> &features) {
  static const std::vector<llvm::VecDesc> Functions = findVectorFunctions(features);
  library.addVectorizableFunctions(Functions);
}

} // namespace toy
