// Values are defined before they are used, so one pass in order is enough to copy any region.
#include "ch4/cloning/Cloning.h"

namespace toy {

static void cloneOperations(Block &source, Block &dest, IRMapping &mapping) {
  for (Operation &op : source)
    dest.insert(dest.end(), clone(op, mapping));
}

Operation *clone(Operation &op, IRMapping &mapping) {
  Values operands;
  for (OpOperand &use : op.getOpOperands())
    operands.push_back(mapping.lookupOrDefault(use.get()));
  Values results = op.getResults();
  Operation *copy = Operation::create(op.getDefinition(), op.getLoc(), operands, getTypes(results),
                                      op.getAttrs());
  mapping.map(results, copy->getResults());

  for (auto [region, copiedRegion] : llvm::zip(op.getRegions(), copy->getRegions())) {
    if (region.empty())
      continue;
    Values arguments = region.getBlock().getArguments();
    Block &block = copiedRegion.emplaceBlock(getTypes(arguments));
    mapping.map(arguments, block.getArguments());
    cloneOperations(region.getBlock(), block, mapping);
  }
  return copy;
}

Values cloneBlockInline(Builder &builder, Block &block, ArrayRef<Value> arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : llvm::drop_end(block))
    builder.insert(clone(op, mapping));
  Values results = block.getTerminator().getOperands();
  for (Value &result : results)
    result = mapping.lookupOrDefault(result);
  return results;
}

/// A function with no body has no argument values, so none of them can have been mapped.
static SmallVector<unsigned> getKeptArguments(Function function, const IRMapping &mapping) {
  SmallVector<unsigned> kept;
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    if (function.isDeclaration() || !mapping.isMappedByCaller(function.getArgument(i)))
      kept.push_back(i);
  return kept;
}

static FunctionType getTypeKeeping(Function function, ArrayRef<unsigned> kept) {
  SmallVector<Type> inputs;
  for (unsigned i : kept)
    inputs.push_back(function.getType().getInputs()[i]);
  return FunctionType::get(function.getContext(), inputs, function.getType().getResults());
}

static void merge(const AttributeList &from, AttributeList &into) {
  for (const NamedAttribute &entry : from)
    into.set(entry.name, entry.value);
}

static void copyContents(Function source, Function dest, ArrayRef<unsigned> kept,
                         IRMapping &mapping) {
  merge(source.getAttrs(), dest.getAttrs());
  for (auto [position, i] : llvm::enumerate(kept))
    merge(source.getArgAttrs(i), dest.getArgAttrs(position));
  if (source.isDeclaration())
    return;
  Block &entry = dest.addEntryBlock();
  for (auto [position, i] : llvm::enumerate(kept))
    mapping.mapClonedArgument(source.getArgument(i), entry.getArgument(position));
  cloneOperations(source.getBody(), entry, mapping);
}

Function clone(Function function, IRMapping &mapping) {
  SmallVector<unsigned> kept = getKeptArguments(function, mapping);
  Function copy = Function::create(function.getContext(), function.getLoc(), function.getName(),
                                   getTypeKeeping(function, kept));
  copy.setPrivate(function.isPrivate());
  copyContents(function, copy, kept, mapping);
  return copy;
}

Function clone(Function function) {
  IRMapping mapping;
  return clone(function, mapping);
}

/// Why the two cannot be merged, or nothing.
static std::string findConflict(const AttributeList &from, const AttributeList &into) {
  for (const NamedAttribute &entry : from)
    if (Attribute existing = into.get(entry.name); existing && existing != entry.value)
      return "they disagree on the attribute '" + entry.name.str() + "'";
  return "";
}

static std::string findConflict(Function source, Function dest, ArrayRef<unsigned> kept) {
  if (!dest.isDeclaration())
    return "it already has a body";
  if (dest.getType() != getTypeKeeping(source, kept))
    return "their types differ";
  std::string conflict = findConflict(source.getAttrs(), dest.getAttrs());
  for (size_t position = 0; position < kept.size() && conflict.empty(); ++position)
    conflict = findConflict(source.getArgAttrs(kept[position]), dest.getArgAttrs(position));
  return conflict;
}

LogicalResult cloneInto(Function source, Function dest, IRMapping &mapping,
                        Diagnostics &diagnostics) {
  SmallVector<unsigned> kept = getKeptArguments(source, mapping);
  if (std::string conflict = findConflict(source, dest, kept); !conflict.empty())
    return diagnostics.error(dest.getLoc(), "cannot clone '" + source.getName() + "' into '" +
                                                dest.getName() + "': " + conflict);
  copyContents(source, dest, kept, mapping);
  return success();
}

} // namespace toy
