// The three things that IR is made of. An operation may hold regions, a region holds a block, and
// a block holds operations.
#pragma once

#include "ch2/ir/Attributes.h"
#include "ch2/ir/OpDefinition.h"
#include "ch2/ir/Value.h"
#include "common/Source.h"

#include "llvm/ADT/simple_ilist.h"

namespace toy {

class Function;
struct FunctionStorage;

/// Control flow is structured, so a region never needs more than one block.
class Region {
public:
  Region();
  Region(const Region &) = delete;
  Region &operator=(const Region &) = delete;
  ~Region();

  bool empty() const { return !block; }
  Block &getBlock() const { return *block; }
  Block &emplaceBlock(ArrayRef<Type> argumentTypes = {});
  /// Moves the block of `other` here.
  void takeBody(Region &other);

  /// Null for the body of a function.
  Operation *getParentOp() const { return parentOp; }

private:
  friend class Function;
  friend class Operation;

  std::unique_ptr<Block> block;
  Operation *parentOp = nullptr;
  FunctionStorage *parentFunction = nullptr;
};

class Operation : public llvm::ilist_node<Operation> {
public:
  /// The operation belongs to no block yet, and its regions are empty. Passes use a Builder.
  static Operation *create(const OpDefinition &definition, Location loc, ArrayRef<Value> operands,
                           ArrayRef<Type> resultTypes, AttributeList attributes = {});
  void erase();

  const OpDefinition &getDefinition() const { return definition; }
  StringRef getName() const {
    return isOnElements() ? definition.element.loopName : definition.name;
  }
  /// Whether it is an element-wise operation that works on one number, and not on a tensor.
  bool isOnElements() const;
  bool is(const OpDefinition &other) const { return &definition == &other; }
  bool hasTrait(Trait trait) const { return (definition.traits & trait) != 0; }
  Location getLoc() const { return loc; }
  void setLoc(Location newLoc) { loc = newLoc; }

  unsigned getNumOperands() const { return operands.size(); }
  Value getOperand(unsigned i = 0) const { return operands[i].get(); }
  Values getOperands(unsigned first = 0) const;
  llvm::MutableArrayRef<OpOperand> getOpOperands() { return operands; }

  unsigned getNumResults() const { return results.size(); }
  Value getResult(unsigned i = 0) { return Value(&results[i]); }
  Values getResults();

  const AttributeList &getAttrs() const { return attributes; }
  void setAttr(StringRef name, Attribute value) { attributes.set(name, value); }
  /// Null if the attribute is missing or of another class.
  template <typename Concrete> Concrete getAttr(AttrName<Concrete> name) const {
    return attributes.get(name).template dyn_cast<Concrete>();
  }
  /// The value of an attribute that has to be there.
  template <typename Concrete> auto get(AttrName<Concrete> name) const {
    return getAttr(name).getValue();
  }

  llvm::MutableArrayRef<Region> getRegions() { return regions; }
  Region &getRegion(unsigned i = 0) { return regions[i]; }
  Block &getBody(unsigned i = 0) { return regions[i].getBlock(); }

  Block *getBlock() const { return block; }
  Operation *getParentOp() const;
  Function getParentFunction() const;
  /// Null at the end of the block.
  Operation *getNext(); // NOLINT(bugprone-derived-method-shadowing-base-method): that is private.
  /// Whether `other` is this operation, or is nested in it.
  bool isAncestorOf(const Operation *other) const;

  /// Visits the nested operations, then this one. The visitor may erase the one that it is given.
  void walk(function_ref<void(Operation &)> visit);

private:
  friend class Block;
  Operation(const OpDefinition &definition, Location loc, size_t numOperands, size_t numResults);

  const OpDefinition &definition;
  Location loc;
  Block *block = nullptr;
  // These are never resized: use lists point into them.
  std::vector<ValueStorage> results;
  std::vector<OpOperand> operands;
  std::vector<Region> regions;
  AttributeList attributes;
};

/// A list of operations that ends in a terminator. Its arguments take the place of phi nodes.
class Block {
public:
  using iterator = llvm::simple_ilist<Operation>::iterator;

  Block() = default;
  ~Block();

  Value addArgument(Type type);
  void eraseUnusedArguments(ArrayRef<Value> unused);
  unsigned getNumArguments() const { return arguments.size(); }
  Value getArgument(unsigned i) const { return Value(arguments[i].get()); }
  Values getArguments(unsigned first = 0) const;

  iterator begin() { return operations.begin(); }
  iterator end() { return operations.end(); }
  auto rbegin() { return operations.rbegin(); }
  auto rend() { return operations.rend(); }
  bool empty() const { return operations.empty(); }
  Operation &getTerminator() { return operations.back(); }

  /// Takes `op` from any block that it is in.
  void insert(iterator before, Operation *op);

  Region *getParent() const { return parent; }
  Operation *getParentOp() const { return parent ? parent->getParentOp() : nullptr; }

  void walk(function_ref<void(Operation &)> visit);

private:
  friend class Operation;
  friend class Region;

  Region *parent = nullptr;
  std::vector<std::unique_ptr<ValueStorage>> arguments;
  llvm::simple_ilist<Operation> operations;
};

/// The operation that defines `value`, if it is of this kind.
Operation *getDefiningOp(Value value, const OpDefinition &definition);

/// Whether `value` is defined somewhere inside the regions of `op`.
bool isDefinedInside(Value value, const Operation &op);

/// How many operations a block holds, at every depth.
size_t countOperations(Block &block);

} // namespace toy
