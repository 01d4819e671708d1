// Defines the operations of the nest dialect.
#include "ch5/dialect/NestOps.h"

#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"

namespace toy {

bool Nest::isStatic() const {
  return llvm::all_of(getExtents(),
                      [](Value extent) { return getIntegerConstant(extent).has_value(); });
}

int64_t getSizeToPlanFor(Value extent) {
  return getIntegerConstant(extent).value_or(std::max<int64_t>(getUpperBound(extent), 2));
}

Shape Nest::getSizes() const { return Shape(llvm::map_range(getExtents(), getSizeToPlanFor)); }

Values Nest::getResultExtents() const {
  return Values(
      llvm::map_range(getParallelAxes(), [&](unsigned axis) { return op->getOperand(axis); }));
}

Axes Nest::getReducingAxes() const {
  auto axes = op->getAttr(attr::Reducing);
  return Axes(axes ? axes.getValue() : 0);
}

SmallVector<unsigned> Nest::getParallelAxes() const {
  return llvm::filter_to_vector(llvm::seq(getRank()),
                                [&](unsigned axis) { return !isReducing(axis); });
}

Shape Nest::getResultSizes() const {
  Shape sizes = getSizes();
  return Shape(llvm::map_range(getParallelAxes(), [&](unsigned axis) { return sizes[axis]; }));
}

int64_t Nest::countTerms() const {
  int64_t terms = 1;
  for (auto [axis, size] : llvm::enumerate(getSizes()))
    terms = multiplySizes(terms, isReducing(axis) ? size : 1);
  return terms;
}

Value Nest::getDestination() const {
  return op->getNumOperands() > getRank() ? op->getOperand(getRank()) : Value();
}

Shape Nest::getSteps() const {
  Shape steps;
  if (auto list = op->getAttr(attr::Steps))
    for (Attribute step : list.getValue())
      steps.push_back(step.cast<IntegerAttr>().getValue());
  return steps;
}

std::vector<Nest> getNests(Block &block) {
  std::vector<Nest> nests;
  block.walk([&](Operation &op) {
    if (isNest(op))
      nests.emplace_back(op);
  });
  return nests;
}

std::string nameAxis(size_t axis) {
  constexpr StringLiteral Letters = "ijklmnpq";
  return axis < Letters.size() ? std::string(1, Letters[axis]) : "i" + std::to_string(axis);
}

StringRef getName(Combiner combiner) {
  constexpr StringLiteral Names[] = {"sum", "dot", "max", "min"};
  return Names[size_t(combiner)];
}

namespace nest {

static void verifyNest(Operation &op) {
  Nest nest(op);
  require(op.getNumOperands() >= nest.getRank() && !llvm::is_contained(nest.getSizes(), 0),
          "needs an extent above 0 for each index");
  require(nest.getBody().getTerminator().is(Yield) && isFloat(nest.getElement().getType()),
          "needs a region that yields a number");
  if (Value destination = nest.getDestination())
    require(nest.getOffsets().size() == nest.getParallelAxes().size() &&
                nest.getOffsets().size() == getShapeOf(destination.getType()).size(),
            "needs a parallel axis and an offset for each axis of its destination");
}

static void verifyIndexed(Operation &op) {
  auto type = op.getOperand().getType().dyn_cast<TensorType>();
  require(type && type.getShape().size() ==
                      op.getNumOperands() - (op.is(Insert) ? unsigned(InsertOp::Indices)
                                                           : unsigned(ExtractOp::Indices)),
          "needs a tensor, and an index for each of its axes");
}

/// `%i < %c2, sum %j < %c3 at %0[%c0] : tensor<2xf64> { ... }`
static void printNest(Printer &printer, Operation &op) {
  Nest nest(op);
  for (auto [axis, extent] : llvm::enumerate(nest.getExtents())) {
    printer << (axis == 0 ? " " : ", ");
    if (nest.isReducing(axis))
      printer << getName(nest.getCombiner()) << " ";
    printer << nest.getIndex(axis) << " < " << extent;
  }
  Value destination = nest.getDestination();
  if (destination)
    printer << " at " << destination << "[" << nest.getOffsets() << "]";
  printer.printAttributes(op.getAttrs(), {attr::Reducing, attr::Combiner});
  printer << " : " << (destination ? destination : op.getResult()).getType();
  printer.printRegion(op.getRegion(), /*printsArguments=*/false);
}

static constexpr OpSyntax NestSyntax{printNest};

static constexpr OpDefinition defineNest(StringLiteral name, unsigned results, unsigned traits) {
  return {.name = name,
          .operands = atLeast(0),
          .results = results,
          .traits = traits,
          .verify = verifyNest,
          .syntax = &NestSyntax,
          .regions = 1,
          .suggestName = nameIndex};
}

const OpDefinition Compute = defineNest("nest.compute", 1, Pure);
const OpDefinition ComputeInto = defineNest("nest.compute_into", 0, 0);
const OpDefinition Yield{"nest.yield", 1, 0, Pure | Terminator};

const OpDefinition Extract{"nest.extract", atLeast(1), 1, Pure, verifyIndexed};
const OpDefinition ExtractFlat{"nest.extract_flat", 2, 1, Pure};
const OpDefinition Insert{"nest.insert", atLeast(2), 1, Pure, verifyIndexed};

// Sharing two empty tensors would only force a copy of nothing, so they do not count as pure.
const OpDefinition Empty{"nest.empty", atLeast(0), 1};
const OpDefinition Constant{"nest.constant", 0, 1, Pure};
const OpDefinition Load{"nest.load", atLeast(0), 1};
const OpDefinition Dim{"nest.dim", 2, 1, Pure};

} // namespace nest
} // namespace toy
