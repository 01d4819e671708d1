// Defines the operations of the nest dialect.
#include "ch5/dialect/NestOps.h"

#include "ch2/ir/Verifier.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/LoopTypes.h"

namespace toy::nest {

static void verifyNest(Operation &op) {
  size_t rank = requireAttr(op, attr::Sizes).getElements().size();
  for (Region &region : op.getRegions()) {
    Block &body = region.getBlock();
    require(body.getNumArguments() == (op.getRegions().size() == 1 ? rank : 2),
            "needs a block argument for each index");
    require(body.getTerminator().is(Yield) && isFloat(body.getTerminator().getOperand().getType()),
            "needs a region that yields an f64");
  }
}

static void verifyIndexed(Operation &op) {
  auto type = op.getOperand().getType().dyn_cast<TensorType>();
  require(type && type.getShape().size() ==
                      op.getNumOperands() - (op.is(Insert) ? unsigned(InsertOp::Indices)
                                                           : unsigned(ExtractOp::Indices)),
          "needs a tensor, and an index for each of its axes");
}

/// One that gives a tensor is pure. One that gives nothing writes to a buffer.
static constexpr OpDefinition defineNest(StringLiteral name, Arity operands, unsigned results,
                                         unsigned regions = 1) {
  return {.name = name,
          .operands = operands,
          .results = results,
          .traits = results > 0 ? unsigned(Pure) : 0,
          .verify = verifyNest,
          .regions = regions,
          .betweenRegions = regions > 1 ? StringRef("by") : StringRef(),
          .suggestName = nameIndex};
}

const OpDefinition Generate = defineNest("nest.generate", 0, 1);
const OpDefinition Update = defineNest("nest.update", atLeast(1), 1);
const OpDefinition Reduce = defineNest("nest.reduce", 0, 1);
const OpDefinition MatMul = defineNest("nest.matmul", 0, 1, /*regions=*/2);
const OpDefinition Yield{"nest.yield", 1, 0, Pure | Terminator};

const OpDefinition Extract{"nest.extract", atLeast(1), 1, Pure, verifyIndexed};
const OpDefinition ExtractFlat{"nest.extract_flat", 2, 1, Pure};
const OpDefinition Insert{"nest.insert", atLeast(2), 1, Pure, verifyIndexed};
// Sharing two empty tensors would only force a copy of nothing, so they do not count as pure.
const OpDefinition Empty{"nest.empty", 0, 1};
const OpDefinition Constant{"nest.constant", 0, 1, Pure};
const OpDefinition Load{"nest.load", 0, 1};

const OpDefinition UpdateInto = defineNest("nest.update_into", atLeast(1), 0);
const OpDefinition ReduceInto = defineNest("nest.reduce_into", 1, 0);
const OpDefinition MatMulInto = defineNest("nest.matmul_into", 1, 0, /*regions=*/2);

bool isNest(const Operation &op) { return op.getDefinition().verify == verifyNest; }

void walkNests(Block &block, function_ref<void(Operation &)> visit) {
  for (Operation &op : llvm::make_early_inc_range(block))
    if (isNest(op))
      visit(op);
    else
      for (Region &region : op.getRegions())
        walkNests(region.getBlock(), visit);
}

Shape getSizes(const Operation &nest) {
  Shape sizes;
  auto attribute = nest.getAttr(attr::Sizes);
  for (Attribute size : attribute.getElements())
    sizes.push_back(size.cast<IntegerAttr>().getValue());
  return sizes;
}

Attribute getSizesAttr(Context &context, ArrayRef<int64_t> sizes) {
  SmallVector<Attribute> elements;
  for (int64_t size : sizes)
    elements.push_back(IntegerAttr::get(context, size));
  return ArrayAttr::get(context, elements);
}

} // namespace toy::nest
