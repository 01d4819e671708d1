// The context owns the types and attributes of a compilation, and outlives all of its IR.
#pragma once

#include "ch2/ir/StorageUniquer.h"

namespace toy {

class Listener;

class Context {
public:
  StorageUniquer &getUniquer() { return uniquer; }

  /// They hear of every change made through a Builder on this context.
  ArrayRef<Listener *> getListeners() const { return listeners; }
  void addListener(Listener *listener) { listeners.push_back(listener); }
  void removeListener(Listener *listener) { llvm::erase(listeners, listener); }

private:
  StorageUniquer uniquer;
  SmallVector<Listener *> listeners;
};

} // namespace toy
