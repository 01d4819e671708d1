// Links object code into this process with LLVM's ORC JIT.
#pragma once

#include "common/LLVM.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm::orc {
class JITDylib;
class LLJIT;
} // namespace llvm::orc

namespace toy {

/// Something in this process that compiled code may refer to.
struct Export {
  template <typename T>
  Export(StringRef name, T *address) : name(name), address(reinterpret_cast<void *>(address)) {}

  StringRef name;
  void *address;
};

/// The functions of ch6/runtime/Exports.h.
std::vector<Export> getRuntimeExports();

class Jit {
public:
  explicit Jit(ArrayRef<Export> exports, bool tellsDebugger = false);
  ~Jit();

  /// Objects that are linked together, apart from all others. They are unloaded with the last copy
  /// of this, which must not outlive the JIT.
  class Library {
  public:
    void *lookup(StringRef name) const;

  private:
    friend class Jit;
    std::shared_ptr<llvm::orc::JITDylib> dylib;
  };

  Library link(ArrayRef<std::string> objects);

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
  size_t libraryCount = 0;
};

} // namespace toy
