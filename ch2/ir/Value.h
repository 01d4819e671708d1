// SSA values, and the lists that link each to its uses.
#pragma once

#include "ch2/ir/Types.h"

namespace toy {

class Block;
class Operation;
class OpOperand;

/// The result of an operation, or the argument of a block.
struct ValueStorage {
  ValueStorage() = default;
  ValueStorage(const ValueStorage &) = delete;
  ValueStorage &operator=(const ValueStorage &) = delete;
  ~ValueStorage();

  Type type;
  Operation *definingOp = nullptr;
  Block *owningBlock = nullptr;
  unsigned index = 0;
  OpOperand *firstUse = nullptr;
};

class Value : public Handle<ValueStorage> {
public:
  using Handle::Handle;

  Type getType() const { return storage->type; }
  void setType(Type type) const { storage->type = type; }

  /// Null for a block argument.
  Operation *getDefiningOp() const { return storage->definingOp; }
  Block *getParentBlock() const;
  /// Which result, or which argument, this is.
  unsigned getIndex() const { return storage->index; }

  bool hasUses() const { return storage->firstUse != nullptr; }
  /// A copy of the list, so the caller may change the uses as it goes.
  SmallVector<OpOperand *> getUses() const;
  bool allUses(function_ref<bool(OpOperand &)> predicate) const;
  void replaceAllUsesWith(Value replacement) const;
};

using Values = SmallVector<Value, 4>;

SmallVector<Type> getTypes(ArrayRef<Value> values);
Values concatenate(ArrayRef<Value> first, ArrayRef<Value> second);

/// One use of a value by an operation. It is a link in that value's list of uses.
class OpOperand {
public:
  OpOperand() = default;
  OpOperand(const OpOperand &) = delete;
  OpOperand &operator=(const OpOperand &) = delete;
  ~OpOperand() { set(Value()); }

  Value get() const { return value; }
  void set(Value newValue);

  Operation *getOwner() const { return owner; }
  unsigned getOperandNumber() const;

private:
  friend class Operation;
  friend class Value;

  Value value;
  Operation *owner = nullptr;
  OpOperand *nextUse = nullptr;
  OpOperand **linkToThis = nullptr; // So that leaving the list needs no search.
};

} // namespace toy
