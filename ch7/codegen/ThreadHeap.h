// A GPU thread has no allocator, and needs none. Ownership is static, so the compiler can count
// how many buffers of each size are ever live at once, and set that many aside in the thread.
#pragma once

#include "ch6/codegen/Translator.h"

#include <map>

namespace toy {

class ThreadHeap {
public:
  explicit ThreadHeap(Function kernel);

  llvm::Value *allocate(Translator &t, Value buffer);
  llvm::Value *free(Translator &t, Value buffer);

private:
  /// The buffers of one size, and a stack of pointers to them whose top part is the free ones.
  /// LLVM works out nearly all of that stack at compile time.
  struct Pool {
    int64_t capacity = 0;
    llvm::Value *pointers = nullptr;
    llvm::Value *liveCount = nullptr;
  };

  Pool &getPool(Translator &t, Value buffer);

  std::map<int64_t, Pool> pools; // By element count.
};

} // namespace toy
