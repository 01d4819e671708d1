// Checks what holds for every operation, then asks each one's definition for the rest.
#include "ch2/ir/Verifier.h"

namespace toy {

void require(bool condition, const Twine &message) {
  if (!condition)
    fail(message.str());
}

void requireFlow(ArrayRef<Value> from, ArrayRef<Value> to, const Twine &what) {
  require(areCompatible(getTypes(from), getTypes(to)), "has " + what + " whose types disagree");
}

void verifyCall(Operation &op) {
  StringRef name = requireAttr(op, attr::Callee).getValue();
  Function callee = op.getParentFunction().getParent()->lookup(name);
  require(bool(callee), "calls '" + name + "', which is not defined");
  require(areCompatible(getTypes(op.getOperands()), callee.getType().getInputs()) &&
              areCompatible(getTypes(op.getResults()), callee.getType().getResults()),
          "does not match the type of '" + name + "'");
}

void verifyReturnedTypes(Operation &op) {
  require(areCompatible(getTypes(op.getOperands()), op.getParentFunction().getType().getResults()),
          "does not match the result type of its function");
}

static Operation &requireTerminator(Block &block, const OpDefinition &terminator) {
  require(block.getTerminator().is(terminator), "needs a region that ends in " + terminator.name);
  return block.getTerminator();
}

void verifyForLoop(Operation &op, unsigned firstInit, const OpDefinition &yield) {
  Block &body = op.getBody();
  require(body.getNumArguments() > 0, "needs a block argument for the loop variable");
  for (unsigned i = 0; i < firstInit; ++i)
    requireFlow(op.getOperand(i), body.getArgument(0), "bounds and a loop variable");
  requireFlow(op.getOperands(firstInit), body.getArguments(1), "operands and block arguments");
  requireFlow(requireTerminator(body, yield).getOperands(), body.getArguments(1),
              "a yield and block arguments");
  requireFlow(body.getArguments(1), op.getResults(), "block arguments and results");
}

void verifyWhileLoop(Operation &op, const OpDefinition &condition, const OpDefinition &yield) {
  Values carried = op.getBody(0).getArguments();
  Operation &test = requireTerminator(op.getBody(0), condition);
  require(test.getOperands(ConditionOp::Carried) == carried,
          "needs a condition that passes on its block's arguments");
  requireFlow(op.getOperands(), carried, "operands and block arguments");
  requireFlow(carried, op.getBody(1).getArguments(), "two lists of block arguments");
  requireFlow(requireTerminator(op.getBody(1), yield).getOperands(), carried,
              "a yield and block arguments");
  requireFlow(carried, op.getResults(), "block arguments and results");
}

namespace {

class FunctionVerifier {
public:
  LogicalResult verify(Function function, Diagnostics &diagnostics) {
    try {
      if (!function.isDeclaration())
        verifyBody(function);
      return success();
    } catch (const ProgramError &error) {
      if (current)
        return diagnostics.error(current->getLoc(), "'" + current->getName() + "' " + error.what());
      return diagnostics.error(function.getLoc(), "'" + function.getName() + "' " + error.what());
    }
  }

private:
  void verifyBody(Function function) {
    Block &body = function.getBody();
    require(llvm::equal(getTypes(body.getArguments()), function.getType().getInputs()),
            "has block arguments that do not match its type");
    verifyBlock(body);
    current = &body.getTerminator();
    require(current->getName().ends_with(".return"), "cannot end a function");
  }

  void verifyBlock(Block &block) {
    visible.insert_range(block.getArguments());
    for (Operation &op : block) {
      verifyOperation(op);
      visible.insert_range(op.getResults());
    }
    current = block.getParentOp();
    require(!block.empty() && block.getTerminator().hasTrait(Terminator),
            "has a block that does not end in a terminator");

    for (Value argument : block.getArguments())
      visible.erase(argument);
    for (Operation &op : block)
      for (Value result : op.getResults())
        visible.erase(result);
  }

  void verifyOperation(Operation &op) {
    current = &op;
    const OpDefinition &definition = op.getDefinition();
    require(definition.operands.allows(op.getNumOperands()), "has the wrong number of operands");
    require(definition.results.allows(op.getNumResults()), "has the wrong number of results");
    require(!op.hasTrait(Terminator) || !op.getNext(), "must be the last in its block");
    for (Value operand : op.getOperands())
      require(visible.contains(operand), "uses a value that is not defined before it");
    if (op.isOnElements())
      for (Value operand : op.getOperands())
        require(operand.getType() == op.getResult().getType(),
                "needs operands of its result's type");
    else if (op.hasTrait(OnTensors))
      for (const Values &values : {op.getOperands(), op.getResults()})
        for (Value value : values)
          require(value.getType().isa<TensorType>(), "works only on tensors");

    for (Region &region : op.getRegions()) {
      require(!region.empty(), "has an empty region");
      verifyBlock(region.getBlock());
    }
    if (definition.verify)
      definition.verify(op);
  }

  DenseSet<Value> visible;
  Operation *current = nullptr; // Whom to blame.
};

} // namespace

LogicalResult verify(Module &module, Diagnostics &diagnostics) {
  bool isValid = true;
  for (Function function : module.getFunctions())
    isValid &= succeeded(FunctionVerifier().verify(function, diagnostics));
  return success(isValid);
}

} // namespace toy
