// Exercise: differentiate forwards.
//
// `grad` goes from one result back to all the inputs, and needs a tape. Forward mode goes from one
// change of the inputs to all the results, and needs none. Beside each value it computes a
// *tangent*, of the same type: how fast the value changes. Two builtins let a program use it.
//
//   var x = vary(3, 1);        # is 3, and has the tangent 1
//   print(tangent(x * x));     # prints 6
//
// The pass below gets `main` with its calls inlined and its structs taken apart. Finish it:
//   1. Write the rules for + - * /, negation, exp, sin, sum, transpose, @, toy.slice, toy.update
//      and toy.chain, which is the product that `grad` builds.
//   2. Make toy.if, toy.for and toy.while pass on a tangent with each value that they pass on.
#include "docs/exercises/Exercise.h"

#include "ch2/interp/Handlers.h"
#include "ch4/Chapter4.h"
#include "ch4/grad/AdjointBuilder.h"
#include "ch4/grad/Grad.h"
#include "ch4/tools/Tools4.h"

#include "docs/exercises/support/FlatMain.h"

using namespace toy;

static Type inferVary(const TypeQuery &query) {
  if (query.getShape(0) != query.getShape(1) || query.getElementType(0) != query.getElementType(1))
    fail("a value and its tangent must agree, but these are " + query.formatBoth(0, 1));
  return query.getTypeLikeInput(query.getShape());
}

constexpr OpDefinition Vary{.name = "toy.vary",
                            .operands = 2,
                            .traits = OnTensors,
                            .builtin = "vary",
                            .inferType = inferVary,
                            .evaluate = [](const Evaluation &e) { return e.operands[0]; }};

constexpr OpDefinition Tangent{
    .name = "toy.tangent",
    .operands = 1,
    .traits = OnTensors,
    .builtin = "tangent",
    .inferType = inferElementwise,
    .run = [](Execution &) { fail("a recursive function cannot ask for a tangent"); }};

namespace {

class ForwardMode {
public:
  ForwardMode(Context &context, const Derivatives &derivatives)
      : b(context), derivatives(derivatives) {}

  void visit(Block &block);

private:
  Value getTangent(Value value);
  Value repeat(Operation &op, Values operands);
  bool needsRule(Operation &op) const;
  Value applyRule(Operation &op);
  void visitControl(Operation &op);

  AdjointBuilder b;
  const Derivatives &derivatives;
  DenseMap<Value, Value> tangents; // A value with no entry does not change.
};

} // namespace

Value ForwardMode::getTangent(Value value) {
  Value known = tangents.lookup(value);
  return known ? known : b.build(ops::ZerosLike, value);
}

/// Builds `op` again, on other operands. An index must be checked against the tensor that it is
/// used on, so the checks of a slice or an update are built again too.
Value ForwardMode::repeat(Operation &op, Values operands) {
  for (Value &operand : llvm::drop_begin(operands))
    if (Operation *check = operand.getDefiningOp();
        check && (check->is(ops::CheckIndex) || check->is(ops::CheckWindow)))
      operand = repeat(*check, concatenate(operands.front(), check->getOperands(1)));
  return b.build(op.getDefinition(), operands, op.getAttrs());
}

/// Builds the tangent of the result, just after `op`. Gives null if there is no rule.
Value ForwardMode::applyRule(Operation &op) {
  if (op.is(ops::Neg))
    return repeat(op, {getTangent(op.getOperand())});
  // Your rules go here.
  return {};
}

/// For a toy.if, a toy.for or a toy.while. The insertion point is just before it.
void ForwardMode::visitControl(Operation &op) {
  // Your code goes here. Rewriter::rebuild gives an operation more operands and results.
  for (Region &region : op.getRegions())
    visit(region.getBlock());
}

/// An empty row in `grad`'s table says that the derivative is 0, in either direction.
bool ForwardMode::needsRule(Operation &op) const {
  auto row = derivatives.find(&op.getDefinition());
  bool isFlat = row != derivatives.end() && !row->second.share && !row->second.reverse;
  return !isFlat && llvm::any_of(op.getOperands(), [&](Value x) { return tangents.contains(x); });
}

void ForwardMode::visit(Block &block) {
  // A copy of the list, since the block grows on the way.
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(llvm::drop_end(block)))) {
    b.setInsertionPoint(*op);
    if (op->is(Vary)) {
      tangents[op->getResult()] = op->getOperand(1);
    } else if (op->is(Tangent)) {
      b.replaceOp(*op, getTangent(op->getOperand()));
    } else if (!op->getRegions().empty()) {
      visitControl(*op);
    } else if (needsRule(*op)) {
      b.setInsertionPointAfter(*op);
      Value tangent = applyRule(*op);
      if (!tangent)
        throw LocatedError(op->getLoc(), "'" + op->getName().str() + "' has no forward rule");
      tangents[op->getResult()] = tangent;
    }
  }
}

namespace {

class Exercise : public Chapter4 {
public:
  Exercise() { addOps({&Vary, &Tangent}); }

  Pipeline getPipeline() override {
    auto run = [this](Module &module) {
      ForwardMode(context, derivatives).visit(flattenMain(module).getBody());
    };
    return insertBefore("inline", {"forward", Pass::Required, "Computes tangents", run},
                        Chapter4::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools4>(argc, argv); }
