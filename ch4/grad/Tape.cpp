// The tape's operations, their meaning, and the walk that passes the tape from each to the next.
#include "ch4/grad/Tape.h"

#include "ch2/dialect/Ops.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Reader.h"
#include "ch4/passes/Exits.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Limits.h"

namespace toy {

void addTapeType(Dialect &dialect) {
  dialect.types["toy.tape"] = [](Reader &reader) -> Type {
    return TapeType::get(reader.getContext());
  };
}

Value createEmptyTape(Builder &builder) {
  return builder.createValue(ops::EmptyTape, {}, TapeType::get(builder.getContext()));
}

static void verifyTapes(Operation &op) {
  for (const Values &values : {op.getOperands(), op.getResults()}) {
    require(values.empty() || values.back().getType().isa<TapeType>(), "needs a tape");
    auto tensor =
        values.size() == 2 ? values.front().getType().dyn_cast<TensorType>() : TensorType();
    require(values.size() < 2 || (tensor && tensor.isRanked()), "needs a tensor with a shape");
  }
}

namespace {
/// Scalars and sizes lie on a stack of their own, as they will in compiled code.
struct Tape : Object {
  runtime::ElementVector &getStackFor(ArrayRef<int64_t> shape) {
    return shape.empty() ? scalars : elements;
  }

  runtime::ElementVector scalars;
  runtime::ElementVector elements;
};
} // namespace

static Tape &getMutableTape(RuntimeValue &tape) {
  if (tape.object->UseCount() > 1)
    tape.object = new Tape(tape.as<Tape>());
  return tape.as<Tape>();
}

static void runPush(Execution &e) {
  Tape &tape = getMutableTape(e.result() = e.take(PushOp::Tape));
  const RuntimeValue &tensor = e[PushOp::Tensor];
  try {
    llvm::append_range(tape.getStackFor(getShape(tensor)), getElements(tensor));
    for (auto [stated, size] : llvm::zip(getShape(e.getOp().getOperand()), getShape(tensor)))
      if (stated == Dynamic)
        tape.scalars.push_back(double(size));
  } catch (const std::bad_alloc &) {
    runtime::failTape(int64_t((tape.scalars.size() + tape.elements.size()) * sizeof(double)));
  }
}

static int64_t popSize(runtime::ElementVector &scalars) {
  bool isSize = !scalars.empty() && scalars.back() >= 0 && scalars.back() <= double(MaxElements);
  if (!isSize)
    fail(ShortTapeMessage.str());
  auto size = int64_t(scalars.back());
  scalars.pop_back();
  return size;
}

static void runPop(Execution &e) {
  Tape &tape = getMutableTape(e.result(1) = e.take(0));
  auto type = e.getOp().getResult().getType().cast<TensorType>();
  Shape shape(type.getShape());
  double count = 1;
  for (int64_t &size : llvm::reverse(shape)) {
    if (size == Dynamic)
      size = popSize(tape.scalars);
    count *= double(size);
  }
  runtime::ElementVector &numbers = tape.getStackFor(shape);
  if (count > double(numbers.size()))
    fail(ShortTapeMessage.str());
  e.result() = convert(makeTensor(shape, ArrayRef<double>(numbers).take_back(size_t(count))),
                       type.getElementType());
  numbers.resize(numbers.size() - size_t(count));
}

namespace ops {

const OpDefinition EmptyTape{.name = "toy.empty_tape",
                             .traits = Pure | Allocates,
                             .verify = verifyTapes,
                             .run = [](Execution &e) { e.result() = {.object = new Tape()}; }};

const OpDefinition Push{
    .name = "toy.push", .operands = 2, .traits = Pure, .verify = verifyTapes, .run = runPush};

const OpDefinition Pop{
    .name = "toy.pop", .operands = 1, .results = 2, .verify = verifyTapes, .run = runPop};

} // namespace ops

static Value threadMarked(Block &block, Value tape, TapeUsers &users, Rewriter &rewriter) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!users.erase(&op))
      continue;
    // The sides of an `if` see the tape as it stands. A loop has to carry it.
    for (Region &region : op.getRegions()) {
      Block &inner = region.getBlock();
      Value first = op.is(ops::If) ? tape : inner.addArgument(tape.getType());
      Value last = threadMarked(inner, first, users, rewriter);
      Operation &exit = inner.getTerminator();
      replaceTerminator(rewriter, exit, exit.getDefinition(),
                        concatenate(exit.getOperands(), last));
    }
    Values operands = op.is(ops::If) ? op.getOperands() : concatenate(op.getOperands(), tape);
    Values results =
        rewriter.rebuild(op, operands, getTypes(concatenate(op.getResults(), tape))).getResults();
    tape = results.pop_back_val();
    rewriter.replaceOp(op, results);
  }
  return tape;
}

Value threadTape(Block &block, Value tape, TapeUsers &users, Rewriter &rewriter) {
  block.walk([&](Operation &op) {
    if (users.contains(&op) && op.getBlock() != &block)
      users.insert(op.getParentOp());
  });
  return threadMarked(block, tape, users, rewriter);
}

} // namespace toy
