// Creates, links and destroys operations, blocks and regions.
#include "ch2/ir/Operation.h"

#include "ch2/ir/Function.h"

namespace toy {

Region::Region() = default;
Region::~Region() = default;

Block &Region::emplaceBlock(ArrayRef<Type> argumentTypes) {
  block = std::make_unique<Block>();
  block->parent = this;
  for (Type type : argumentTypes)
    block->addArgument(type);
  return *block;
}

void Region::takeBody(Region &other) {
  block = std::move(other.block);
  if (block)
    block->parent = this;
}

Operation::Operation(const OpDefinition &definition, Location loc, size_t numOperands,
                     size_t numResults)
    : definition(definition), loc(loc), results(numResults), operands(numOperands),
      regions(definition.regions) {}

Operation *Operation::create(const OpDefinition &definition, Location loc, ArrayRef<Value> operands,
                             ArrayRef<Type> resultTypes, AttributeList attributes) {
  auto *op = new Operation(definition, loc, operands.size(), resultTypes.size());
  op->attributes = std::move(attributes);
  for (size_t i = 0; i < operands.size(); ++i) {
    op->operands[i].owner = op;
    op->operands[i].set(operands[i]);
  }
  for (size_t i = 0; i < resultTypes.size(); ++i) {
    op->results[i].type = resultTypes[i];
    op->results[i].definingOp = op;
    op->results[i].index = i;
  }
  for (Region &region : op->regions)
    region.parentOp = op;
  return op;
}

void Operation::erase() {
  if (block)
    block->operations.remove(*this);
  delete this;
}

bool Operation::isOnElements() const {
  return !definition.element.loopName.empty() && !results.empty() &&
         results.front().type.isElement();
}

Values Operation::getOperands(unsigned first) const {
  Values values;
  for (unsigned i = first; i < operands.size(); ++i)
    values.push_back(operands[i].get());
  return values;
}

Values Operation::getResults() {
  Values values;
  for (ValueStorage &result : results)
    values.emplace_back(&result);
  return values;
}

Operation *Operation::getParentOp() const { return block ? block->getParentOp() : nullptr; }

Function Operation::getParentFunction() const {
  const Operation *outermost = this;
  while (Operation *parent = outermost->getParentOp())
    outermost = parent;
  Region *body = outermost->block ? outermost->block->parent : nullptr;
  return Function(body ? body->parentFunction : nullptr);
}

Operation *Operation::getNext() {
  Block::iterator next = std::next(getIterator());
  return next == block->end() ? nullptr : &*next;
}

bool Operation::isAncestorOf(const Operation *other) const {
  while (other && other != this)
    other = other->getParentOp();
  return other == this;
}

void Operation::walk(function_ref<void(Operation &)> visit) {
  for (Region &region : regions)
    if (!region.empty())
      region.getBlock().walk(visit);
  visit(*this);
}

Block::~Block() {
  while (!operations.empty())
    operations.back().erase();
}

Value Block::addArgument(Type type) {
  ValueStorage &argument = *arguments.emplace_back(std::make_unique<ValueStorage>());
  argument.type = type;
  argument.owningBlock = this;
  argument.index = arguments.size() - 1;
  return Value(&argument);
}

void Block::eraseUnusedArguments(ArrayRef<Value> unused) {
  for (Value argument : unused)
    arguments[argument.getIndex()] = nullptr;
  llvm::erase(arguments, nullptr);
  for (auto [i, argument] : llvm::enumerate(arguments))
    argument->index = i;
}

Values Block::getArguments(unsigned first) const {
  Values values;
  for (unsigned i = first; i < arguments.size(); ++i)
    values.push_back(getArgument(i));
  return values;
}

void Block::insert(iterator before, Operation *op) {
  if (op->block)
    op->block->operations.remove(*op);
  op->block = this;
  operations.insert(before, *op);
}

void Block::walk(function_ref<void(Operation &)> visit) {
  for (Operation &op : llvm::make_early_inc_range(operations))
    op.walk(visit);
}

Operation *getDefiningOp(Value value, const OpDefinition &definition) {
  Operation *op = value.getDefiningOp();
  return op && op->is(definition) ? op : nullptr;
}

bool isDefinedInside(Value value, const Operation &op) {
  return op.isAncestorOf(value.getParentBlock()->getParentOp());
}

size_t countOperations(Block &block) {
  size_t count = 0;
  block.walk([&](Operation &) { ++count; });
  return count;
}

} // namespace toy
