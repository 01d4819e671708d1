// LLVM's optimiser and code generator, set up for one target. Their headers are slow to compile,
// so they stay behind this one.
#pragma once

#include "ch5/recipes/Machine.h"
#include "common/LLVM.h"

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
namespace legacy {
class PassManager;
} // namespace legacy
} // namespace llvm

namespace toy {

/// The vector registers and the cache of the processor that this runs on.
Machine describeHost();

/// On a function whose loops a schedule has put on vectors, so that LLVM has little left to do.
constexpr StringLiteral OnVectorsAttr = "toy-on-vectors";

class Backend {
public:
  /// For the processor that this runs on, with all of its instructions.
  static Backend createForHost();
  explicit Backend(std::unique_ptr<llvm::TargetMachine> target);
  Backend(Backend &&) noexcept;
  ~Backend();

  /// Gives an empty module the target's triple and data layout.
  void configure(llvm::Module &module) const;
  void optimize(llvm::Module &module) const;

  enum class Output : uint8_t { Object, Assembly };
  /// Without `optimizes`, this takes LLVM's quick way through instruction selection.
  std::string emit(llvm::Module &module, Output output, bool optimizes) const;
  /// The same, with the code generator's passes run by `manager`.
  std::string emit(llvm::Module &module, Output output, bool optimizes,
                   std::unique_ptr<llvm::legacy::PassManager> manager) const;

private:
  std::unique_ptr<llvm::TargetMachine> target;
};

} // namespace toy
