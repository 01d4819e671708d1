// Weighs a group that `fuse-rows` might make: how small a box can it take, and would that pay?
#pragma once

#include "ch5/recipes/Recipe.h"

#include <map>

namespace toy {

inline int64_t countBytes(Value buffer) { return countBytes(buffer.getType()); }
bool isPackedProduct(Nest nest);

class Plan {
public:
  /// Starts from the smallest box of the root that suits all the nests.
  Plan(ArrayRef<Nest> group, function_ref<bool(Value)> isTemporary);

  bool isGood(const Machine &machine) const;
  /// Whether a box touches less than all of a buffer.
  bool cuts(Value buffer) const { return countBytesInBox(buffer) < countBytes(buffer); }
  /// Enlarges a box that is too small to repay its loops, and gives those.
  Loops finish();

  std::map<unsigned, Ties> ties; // For the axes that can be cut.

private:
  int64_t chooseSide(const Ties &tied) const;
  void lengthenRuns(unsigned axis, Value buffer, Tie tie);
  int64_t countBytesInBox(Value buffer) const;
  /// The most, of any buffer that it cuts.
  int64_t countBytesInBox() const;
  bool leavesTasks() const;
  bool cutsReduction() const;

  ArrayRef<Nest> group;
  Shape sizes, box;
};

} // namespace toy
