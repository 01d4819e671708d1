// Defines the operations of the nest dialect.
#include "ch5/dialect/NestOps.h"

#include "ch2/ir/Verifier.h"
#include "ch5/dialect/LoopTypes.h"

namespace toy::nest {

static void verifyNest(Operation &op) {
  size_t rank = requireAttr<ArrayAttr>(op, "sizes").getElements().size();
  for (Region &region : op.getRegions()) {
    Block &body = region.getBlock();
    require(body.getNumArguments() == (op.getRegions().size() == 1 ? rank : 2),
            "needs a block argument for each index");
    require(body.getTerminator().is(Yield) && isFloat(body.getTerminator().getOperand(0).getType()),
            "needs a region that yields an f64");
  }
}

static void verifyIndexed(Operation &op) {
  auto type = op.getOperand(0).getType().dyn_cast<TensorType>();
  require(type && type.getShape().size() == op.getNumOperands() - (op.is(Insert) ? 2 : 1),
          "needs a tensor, and an index for each of its axes");
}

const OpDefinition Generate{"nest.generate", 0, 1, Pure, verifyNest, nullptr, 1};
const OpDefinition Update{"nest.update", atLeast(1), 1, Pure, verifyNest, nullptr, 1};
const OpDefinition Reduce{"nest.reduce", 0, 1, Pure, verifyNest, nullptr, 1};
const OpDefinition MatMul{"nest.matmul", 0, 1, Pure, verifyNest, nullptr, 2, "by"};
const OpDefinition Yield{"nest.yield", 1, 0, Pure | Terminator};

const OpDefinition Extract{"nest.extract", atLeast(1), 1, Pure, verifyIndexed};
const OpDefinition ExtractFlat{"nest.extract_flat", 2, 1, Pure};
const OpDefinition Insert{"nest.insert", atLeast(2), 1, Pure, verifyIndexed};
// Sharing two empty tensors would only force a copy of nothing, so they do not count as pure.
const OpDefinition Empty{"nest.empty", 0, 1};
const OpDefinition Constant{"nest.constant", 0, 1, Pure};
const OpDefinition Load{"nest.load", 0, 1};

const OpDefinition UpdateInto{"nest.update_into", atLeast(1), 0, 0, verifyNest, nullptr, 1};
const OpDefinition ReduceInto{"nest.reduce_into", 1, 0, 0, verifyNest, nullptr, 1};
const OpDefinition MatMulInto{"nest.matmul_into", 1, 0, 0, verifyNest, nullptr, 2, "by"};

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
  auto attribute = nest.getAttr<ArrayAttr>("sizes");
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
