// The context owns the types and attributes of a compilation, and outlives all of its IR.
#pragma once

#include "ch2/ir/StorageUniquer.h"

namespace toy {

class Listener;

class Context {
public:
  StorageUniquer &getUniquer() { return uniquer; }

  /// Hears of every change made through a Builder on this context. May be null.
  Listener *getListener() const { return listener; }
  void setListener(Listener *newListener) { listener = newListener; }

private:
  StorageUniquer uniquer;
  Listener *listener = nullptr;
};

} // namespace toy
