// Placeholders, and the return that follows a flag.
#include "ch4/passes/Exits.h"

#include "ch2/interp/Handlers.h"
#include "ch3/StructOps.h"
#include "ch4/grad/Tape.h"

namespace toy {

void replaceTerminator(Rewriter &rewriter, Operation &old, const OpDefinition &definition,
                       ArrayRef<Value> operands) {
  rewriter.rebuild(old, operands, {}, &definition);
  rewriter.eraseOp(old);
}

static void verifyUndefined(Operation &op) {
  auto type = op.getResult().getType().dyn_cast<TensorType>();
  require(type && type.isRanked() && !type.isDynamic() && !type.isScalar(),
          "needs a tensor with axes of known sizes");
}

/// Two that were shared would force a copy.
const OpDefinition ops::Undefined{.name = "toy.undefined",
                                  .traits = Pure | Allocates,
                                  .verify = verifyUndefined,
                                  .run = [](Execution &execution) {
                                    execution.result() =
                                        makeTensor(getShape(execution.getOp().getResult()));
                                  }};

/// However large its type, compiled code takes no time to make it.
Value createPlaceholder(Builder &builder, Type type) {
  if (type.isa<TapeType>())
    return createEmptyTape(builder);
  if (isStruct(type))
    return builder.createValue(ops::StructMake, createPlaceholders(builder, getFieldTypes(type)),
                               type);
  Shape shape(type.cast<TensorType>().getShape());
  llvm::replace(shape, Dynamic, int64_t(0));
  if (countElements(shape) > 1)
    return builder.createValue(ops::Undefined, {}, type);
  Context &context = builder.getContext();
  auto zeros = DenseElementsAttr::get(context, TensorType::get(context, shape), 0.0);
  return createCast(builder, createConstant(builder, zeros), type);
}

Values createPlaceholders(Builder &builder, ArrayRef<Type> types) {
  return Values(
      llvm::map_range(types, [&](Type type) { return createPlaceholder(builder, type); }));
}

bool isNumber(Type type) {
  auto tensor = type.dyn_cast<TensorType>();
  return tensor && tensor.isScalar();
}

bool mayUpdate(Operation &op, Value operand) {
  return !isNumber(operand.getType()) &&
         (op.is(ops::Yield) || llvm::is_contained(getTypes(op.getResults()), operand.getType()));
}

SmallVector<size_t> choosePlaces(ArrayRef<Value> values, size_t count, SmallVector<Type> &types,
                                 function_ref<bool(Value, size_t)> suits) {
  SmallVector<size_t> places;
  for (Value value : values) {
    auto canTake = [&](size_t place) {
      return types[place] == value.getType() && !llvm::is_contained(places, place) &&
             suits(value, place);
    };
    size_t place = isNumber(value.getType()) ? count : 0;
    while (place < count && !canTake(place))
      ++place;
    places.push_back(place < count ? place : types.size());
    if (place == count)
      types.push_back(value.getType());
  }
  return places;
}

void fillPlaces(Builder &builder, Values &operands, ArrayRef<Type> types, ArrayRef<size_t> places,
                ArrayRef<Value> values) {
  for (auto [place, value] : llvm::zip(places, values))
    operands[place] = value;
  for (auto [operand, type] : llvm::zip(operands, types))
    operand = operand ? operand : createPlaceholder(builder, type);
}

static bool isLeftAlone(Value tensor, Operation &holder) {
  return !isNumber(tensor.getType()) && !isDefinedInside(tensor, holder) &&
         tensor.allUses([&](OpOperand &use) {
           return !mayUpdate(*use.getOwner(), tensor) || !holder.isAncestorOf(use.getOwner());
         });
}

EarlyReturns::EarlyReturns(Operation &holder, ArrayRef<Operation *> returns, Rewriter &rewriter) {
  if (returns.empty())
    return;
  for (auto [i, result] : llvm::enumerate(returns.front()->getOperands())) {
    auto givesIt = [&, i = i, result = result](Operation *exit) {
      return exit->getOperand(i) == result;
    };
    fromOutside.push_back(llvm::all_of(returns, givesIt) && isLeftAlone(result, holder) ? result
                                                                                        : Value());
  }
  // If an `if` updates a struct, a later call on the old one would make the update copy it.
  if (!holder.is(ops::If) || llvm::none_of(getTypes(holder.getResults()), isStruct))
    destructions = sinkDestructions(holder, returns, rewriter);
}

Values EarlyReturns::getHandedOut(Operation &exit) const {
  Values handedOut;
  for (auto [result, outside] : llvm::zip(exit.getOperands(), fromOutside))
    if (!outside)
      handedOut.push_back(result);
  return handedOut;
}

Operation &EarlyReturns::rebuild(Builder &builder, Value condition,
                                 ArrayRef<Value> handedOut) const {
  Operation &branch = builder.create(ops::If, condition);
  builder.setInsertionPointToEnd(branch.getRegion(1).emplaceBlock());
  builder.create(ops::Yield);
  builder.setInsertionPointToEnd(branch.getRegion(0).emplaceBlock());
  for (Operation *call : destructions)
    builder.insert(call);
  Values results = fromOutside;
  for (Value &result : results)
    result = result ? result : handedOut.consume_front();
  return builder.create(ops::Return, results);
}

} // namespace toy
