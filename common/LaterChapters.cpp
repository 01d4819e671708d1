// The chapter in which each option first appears.
#include "common/Diagnostics.h"

#include "llvm/ADT/StringSwitch.h"

namespace toy {

std::string describeLaterFeature(const Twine &feature, unsigned chapter) {
  return ("chapter " + Twine(chapter) + " adds " + feature + "; use toyc-ch" + Twine(chapter) +
          " or later")
      .str();
}

std::string describeUnknownOption(StringRef option) {
  unsigned chapter =
      llvm::StringSwitch<unsigned>(option)
          .Cases({"--emit=mlir", "--emit=interp", "--emit=dot", "-x", "--stats"}, 2)
          .Case("--mlir-print-debuginfo", 2)
          .Cases({"--opt", "--print-after", "--mlir-print-ir-after-all"}, 4)
          .Cases({"--disable-pass", "--verify-each"}, 4)
          .Cases({"--passes", "--list-passes", "--check-passes", "--check-seconds", "--remarks"}, 4)
          .Cases({"--emit=mlir-affine", "--emit=loops"}, 5)
          .Cases({"--emit=llvm", "--emit=mlir-llvm", "--emit=asm", "--emit=jit", "--threads"}, 6)
          .Cases({"--emit=obj", "--emit=exe", "--repl", "-g"}, 6)
          .Cases({"--emit=ptx", "--target", "--gpu-arch", "--offload-above", "--cuda-path"}, 7)
          .Default(0);
  if (chapter == 0)
    return ("unknown option '" + option + "'").str();
  return describeLaterFeature("'" + option + "'", chapter);
}

} // namespace toy
