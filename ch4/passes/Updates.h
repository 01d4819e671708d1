// To read a tensor after it has been updated would make the update copy it. So a pass that moves a
// read further down must first ask whether the read would pass an update.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

class Updates {
public:
  Updates(Function function, function_ref<bool(OpOperand &)> isUpdate) {
    function.walk([&](Operation &op) {
      unsigned place = places.size();
      places[&op] = place;
      for (OpOperand &use : op.getOpOperands())
        if (isUpdate(use))
          updates[use.get()].push_back(place);
    });
  }

  /// Whether `tensor` is updated after the place `first`, and no later than `last`.
  bool comeBetween(Value tensor, unsigned first, unsigned last) {
    ArrayRef<unsigned> all = updates[tensor];
    return llvm::upper_bound(all, first) < llvm::upper_bound(all, last);
  }

  /// The operations are numbered in order. One comes after all that it holds.
  DenseMap<Operation *, unsigned> places;

private:
  DenseMap<Value, SmallVector<unsigned, 1>> updates; // In order.
};

} // namespace toy
