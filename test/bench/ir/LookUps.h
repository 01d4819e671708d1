// The two look-up benchmarks, for any `get` from a shape to a tensor type.
#pragma once

#include "test/bench/ir/Workloads.h"

#include <algorithm>
#include <vector>

namespace toy::bench {

template <typename Get> double timeHits(Get get) {
  std::array<decltype(get(getShape(0))), HotShapes> types;
  for (size_t i = 0; i < HotShapes; ++i)
    types[i] = get(getShape(i));
  size_t found = 0;
  double time = measureEach(Hits, [&] {
    for (size_t i = 0; i < Hits; ++i)
      found += get(getShape(i % HotShapes)) == types[i % HotShapes] ? 1 : 0;
  });
  check(found == Hits, "an equal shape gave another type");
  return time;
}

template <typename Get> double timeMisses(Get get) {
  std::vector<decltype(get(getShape(0)))> types(Misses);
  double time = measureEach(Misses, [&] {
    for (size_t i = 0; i < Misses; ++i)
      types[i] = get(getShape(i));
  });
  for (size_t i = 0; i < Misses; ++i)
    check(std::ranges::equal(types[i].getShape(), getShape(i)), "a type has the wrong shape");
  return time;
}

} // namespace toy::bench
