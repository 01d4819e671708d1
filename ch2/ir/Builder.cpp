// Inserts new operations.
#include "ch2/ir/Builder.h"

#include "ch2/ir/Observer.h"

namespace toy {

void Builder::setInsertionPoint(Block &target, Block::iterator position) {
  block = &target;
  before = position;
}

void Builder::setInsertionPoint(Operation &op) {
  setInsertionPoint(*op.getBlock(), op.getIterator());
  loc = op.getLoc();
}

void Builder::setInsertionPointAfter(Operation &op) {
  setInsertionPoint(op);
  ++before;
}

Operation &Builder::insert(Operation *op) {
  block->insert(before, op);
  if (Observer *observer = context->observer)
    observer->notifyInserted(*op);
  return *op;
}

Operation &Builder::create(const OpDefinition &definition, ArrayRef<Value> operands,
                           ArrayRef<Type> resultTypes, AttributeList attributes) {
  return insert(Operation::create(definition, loc, operands, resultTypes, std::move(attributes)));
}

Value Builder::createValue(const OpDefinition &definition, ArrayRef<Value> operands,
                           Type resultType, AttributeList attributes) {
  return create(definition, operands, resultType, std::move(attributes)).getResult();
}

void Builder::buildRegion(Region &region, ArrayRef<Type> argumentTypes,
                          const OpDefinition &terminator, RegionBuilder build) {
  InsertionGuard guard(*this);
  Block &body = region.emplaceBlock(argumentTypes);
  setInsertionPointToEnd(body);
  create(terminator, build(body.getArguments()));
}

} // namespace toy
