// The context owns the types and attributes of a compilation, and outlives all of its IR.
#pragma once

#include "ch2/ir/StorageUniquer.h"

namespace toy {

class Observer;

class Context {
public:
  StorageUniquer &getUniquer() { return uniquer; }

  /// For what lives as long as the IR, but is not uniqued.
  Arena arena;

  /// It hears of every change made through a Builder on this context. Null if nobody is watching.
  Observer *observer = nullptr;

private:
  StorageUniquer uniquer;
};

} // namespace toy
