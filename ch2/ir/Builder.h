// A builder makes operations at an insertion point, and tells the context's observer.
#pragma once

#include "ch2/ir/Operation.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

class Builder {
public:
  explicit Builder(Context &context) : context(&context) {}

  Context &getContext() const { return *context; }

  /// New operations get this location.
  Location getLoc() const { return loc; }
  void setLoc(Location newLoc) { loc = newLoc; }

  Block *getInsertionBlock() const { return block; }
  void setInsertionPointToStart(Block &target) { setInsertionPoint(target, target.begin()); }
  void setInsertionPointToEnd(Block &target) { setInsertionPoint(target, target.end()); }
  /// These two take the location of `op` too: what is built beside it is built for it.
  void setInsertionPoint(Operation &op);
  void setInsertionPointAfter(Operation &op);

  Operation &create(const OpDefinition &definition, ArrayRef<Value> operands = {},
                    ArrayRef<Type> resultTypes = {}, AttributeList attributes = {});

  /// Creates an operation with one result, and returns that.
  Value createValue(const OpDefinition &definition, ArrayRef<Value> operands, Type resultType,
                    AttributeList attributes = {});

  /// Puts an operation at the insertion point, from another place or from none.
  Operation &insert(Operation *op);

  /// Fills a region of an operation: `build` gets the arguments and gives the terminator's
  /// operands.
  using RegionBuilder = function_ref<Values(ArrayRef<Value>)>;
  void buildRegion(Region &region, ArrayRef<Type> argumentTypes, const OpDefinition &terminator,
                   RegionBuilder build);

  Attribute getIntegerAttr(int64_t value) const { return IntegerAttr::get(*context, value); }
  Attribute getStringAttr(StringRef value) const { return StringAttr::get(*context, value); }

  /// Puts the insertion point and the location back when it goes out of scope.
  using InsertionGuard = llvm::SaveAndRestore<Builder>;

private:
  void setInsertionPoint(Block &target, Block::iterator position);

  Context *context;
  Block *block = nullptr;
  Block::iterator before;
  Location loc;
};

} // namespace toy
