// Like an IRMapping, but for a copy that has no structs: there, a list stands for each value.
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

class FlatValues {
public:
  /// `countParts` says how many stand for one of each type.
  explicit FlatValues(size_t (*countParts)(Type)) : countParts(countParts) {}

  void bind(ArrayRef<Value> originals, ArrayRef<Value> flat);
  /// What stands for a tensor, and for any values, with structs taken apart.
  Value get(Value original) const { return replacements.at(original).front(); }
  Values getAll(ArrayRef<Value> originals) const;
  /// To make a struct, or to read or replace a field, builds nothing: it only picks from the lists.
  Values pickParts(Operation &structOp) const;

private:
  size_t (*countParts)(Type);
  DenseMap<Value, Values> replacements;
};

} // namespace toy
