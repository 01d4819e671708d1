// A *primal* is a value of the forward pass, and a rule may need one: the slope of `sin(x)` is
// `cos(x)`. This brings it to the backward pass, in the cheapest of four ways:
//
//   kept      if it stands outside all loops, branches and calls, and so is still there;
//   repeated  if it takes little work to compute again, from what is at hand;
//   rewound   if a loop updates it piece by piece, and those updates are being undone;
//   saved     otherwise: pushed on the tape going forwards, and popped coming back.
//
// A rule never asks for more elements than its operation touched. So what is saved grows no faster
// than the function's running time.
#pragma once

#include "ch4/grad/AdjointBuilder.h"
#include "ch4/grad/Tape.h"

#include "llvm/ADT/ScopedHashTable.h"

namespace toy {

class Primals {
public:
  /// `site` is where the `grad` stands, and `observer` hears of what is kept and saved.
  Primals(AdjointBuilder &builder, Location site, Observer *observer)
      : builder(builder), site(site), observer(observer) {}

  Value recall(Value primal);
  /// These two do not need the elements of the tensor.
  Values recallSizes(Value tensor);
  /// Of a toy.slice or a toy.update. They come without their checks.
  SubscriptList recallSubscripts(Operation &op);

  /// If the result of a toy.update is rewound, goes on to the tensor that it changed.
  void undo(Operation &update);

  /// Whether the backward pass can have it with no help from the tape.
  bool isAtHand(Value primal);
  void setAtHand(Value primal, Value standIn) { repeated[primal] = standIn; }

  /// The backward pass has dealt with everything from `next` on, and now comes to `op`.
  void moveTo(Operation &op, Operation &next) {
    std::tie(current, nextPush) = std::pair(&op, &next);
  }
  /// Runs `reverseRegion`, which fills a region of `reversed`, the opposite of the forward `op`.
  void enter(Operation &op, Operation &reversed, function_ref<void()> reverseRegion);
  /// Erases an operation of the backward pass. If it is a pop, its push goes too.
  void erase(Operation &op);

  /// The block that holds both passes, if one does.
  Block *sharedBlock = nullptr;
  /// The tensors that have been put back as they were at this point. See Rewind.cpp.
  DenseMap<Value, Value> rewound;
  TapeUsers tapeUsers;

private:
  bool isWorthRepeating(Operation &op);
  Value repeat(Operation &op);
  Value save(Value primal);
  void remark(Value primal, StringRef fate, StringRef howOften);

  AdjointBuilder &builder;
  Location site;
  Observer *observer;
  Operation *current = nullptr;
  Operation *nextPush = nullptr; // A new push goes just before this.
  DenseMap<Value, bool> atHand;
  DenseMap<Value, Value> repeated;
  /// What has been popped, or made from that, is good only in the region where that happened.
  llvm::ScopedHashTable<Value, Value> popped;
  llvm::ScopedHashTableScope<Value, Value> outermost{popped};
  /// For a forward block, the backward loop or `if` that is under way at its level.
  DenseMap<Block *, Operation *> underWay;
  DenseMap<Operation *, Operation *> pushes; // For each pop.
  DenseMap<std::pair<Value, unsigned>, Value> sizes;
};

/// The scalar that a check was given, if `value` comes from one.
Value getUnchecked(Value value);
/// Adds those of a toy.slice or a toy.update to the list, without the checks of their indices.
void addSubscripts(Operation &op, SubscriptList &list);

} // namespace toy
