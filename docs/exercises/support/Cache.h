// A model of a small cache, which counts what a program on the interpreter does to memory. Unlike a
// clock, it gives the same figures on every machine.
#pragma once

#include "ch2/interp/Interpreter.h"

namespace toy {

/// Memory moves in lines of 8 elements, and each buffer starts on a line of its own. Any line can
/// go anywhere in the cache. When that is full, the line that has gone unused for longest leaves.
class Cache {
public:
  /// Has each load and store that these handlers run go through this cache.
  void watch(Handlers &handlers);

  int64_t capacity = 64; // In lines.
  int64_t accesses = 0;  // A whole vector counts as one.
  int64_t misses = 0;

private:
  struct Line {
    const Object *buffer;
    int64_t number;
  };

  void access(Execution &execution, unsigned buffer, Type moved);
  void touch(Line line);

  std::vector<Line> lines; // The latest first.
  /// Holds on to each buffer, so that a later one cannot get its address and its lines.
  DenseMap<const Object *, RuntimeValue> seen;
};

} // namespace toy
