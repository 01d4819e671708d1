// Numbers a function's values, and then steps through its operations.
#include "ch2/interp/Interpreter.h"

#include "ch2/ir/Liveness.h"
#include "common/runtime/Checks.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

class Interpreter::Translator {
public:
  /// Not inlined, or each level of a program's recursion would keep room for a translator.
  [[gnu::noinline]] static std::unique_ptr<Routine> translate(Function function,
                                                              const Handlers &handlers) {
    Translator translator(function, handlers);
    Code body = translator.translate(function.getBody());
    return std::make_unique<Routine>(Routine{std::move(body), translator.slots.size()});
  }

private:
  Translator(Function function, const Handlers &handlers)
      : handlers(handlers), liveness(function) {}

  Slot getSlot(Value value) { return slots.try_emplace(value, slots.size()).first->second; }

  Code translate(Block &block) {
    Code code;
    // Growing would copy regions.
    code.instructions.reserve(std::distance(block.begin(), block.end()));
    for (Value argument : block.getArguments())
      code.arguments.push_back(getSlot(argument));
    for (Operation &op : block)
      code.instructions.push_back(translate(op));
    return code;
  }

  Instruction translate(Operation &op) {
    auto row = handlers.find(&op.getDefinition());
    Instruction instruction{&op, row == handlers.end() ? nullptr : &row->second};
    assert((instruction.handler || op.hasTrait(Terminator)) && "an operation has no handler");
    for (OpOperand &use : op.getOpOperands()) {
      instruction.operands.push_back(getSlot(use.get()));
      instruction.isLastUse.push_back(liveness.isLastUse(use));
    }
    for (Value result : op.getResults())
      instruction.results.push_back(getSlot(result));
    for (Value value : liveness.getDyingAt(op))
      instruction.dying.push_back(getSlot(value));
    instruction.regions.reserve(op.getRegions().size());
    for (Region &region : op.getRegions())
      instruction.regions.push_back(translate(region.getBlock()));
    return instruction;
  }

  const Handlers &handlers;
  Liveness liveness;
  DenseMap<Value, Slot> slots;
};

Interpreter::Interpreter(Module &module, const Handlers &handlers, Effects &effects)
    : module(module), handlers(handlers), effects(effects), callGraph(module) {}

LogicalResult Interpreter::run(Function function, Diagnostics &diagnostics) {
  auto report = [&](StringRef message) {
    return diagnostics.errorAtRunTime(current ? current->getLoc() : Location(), message,
                                      llvm::to_vector(llvm::reverse(calls)));
  };
  try {
    call(function, {}, 0);
    return success();
  } catch (const ProgramError &error) {
    return report(error.what());
  } catch (const std::bad_alloc &) {
    return report("out of memory");
  }
}

RuntimeValues Interpreter::call(Function function, RuntimeValues arguments,
                                int64_t recursionDepth) {
  std::unique_ptr<Routine> &entry = routines[function];
  if (!entry)
    entry = Translator::translate(function, handlers);
  const Routine &routine = *entry;

  Frame frame{function, recursionDepth, std::vector<RuntimeValue>(routine.slotCount)};
  runCode(routine.body, frame, std::move(arguments));
  return std::move(frame.carried);
}

RuntimeValues Interpreter::runCode(const Code &code, Frame &frame, RuntimeValues arguments) {
  // Each call and each region takes some of the interpreter's own stack.
  constexpr unsigned MaxNesting = 500'000;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > MaxNesting)
    fail("calls and blocks are nested deeper than the interpreter's limit of 500,000");

  for (size_t i = 0; i < arguments.size(); ++i)
    frame.slots[code.arguments[i]] = std::move(arguments[i]);
  for (const Instruction &instruction : code.instructions) {
    current = instruction.op;
    Execution execution(*this, frame, instruction);
    if (!instruction.handler)
      return execution.takeFrom(0);
    (*instruction.handler)(execution);
    if (frame.jump)
      break;
    for (Slot slot : instruction.dying)
      frame.slots[slot].object = nullptr;
  }
  return {};
}

void Execution::startJump() {
  frame.carried = takeFrom(0);
  frame.jump = &instruction.op->getDefinition();
}

bool Execution::takeJump(const OpDefinition &kind, RuntimeValues &carried) {
  if (frame.jump != &kind)
    return false;
  frame.jump = nullptr;
  carried = std::move(frame.carried);
  return true;
}

RuntimeValue Execution::take(unsigned i) {
  RuntimeValue &slot = frame.slots[instruction.operands[i]];
  if (instruction.isLastUse[i])
    return std::move(slot);
  return slot;
}

RuntimeValues Execution::takeFrom(unsigned first) {
  RuntimeValues values;
  for (unsigned i = first; i < size(); ++i)
    values.push_back(take(i));
  return values;
}

void Execution::setResults(RuntimeValues values) {
  for (unsigned i = 0; i < values.size(); ++i)
    result(i) = std::move(values[i]);
}

RuntimeValues Execution::runRegion(unsigned i, RuntimeValues arguments) {
  RuntimeValues yielded = interpreter.runCode(instruction.regions[i], frame, std::move(arguments));
  interpreter.current = instruction.op;
  return yielded;
}

RuntimeValues Execution::call(Function callee, RuntimeValues arguments) {
  bool isRecursive = interpreter.callGraph.areInOneCycle(frame.function, callee);
  int64_t depth = isRecursive ? frame.recursionDepth + 1 : 0;
  if (depth > runtime::MaxRecursionDepth)
    runtime::failRecursion();
  bool isShown = isInSource(getOp(), callee);
  if (isShown)
    interpreter.calls.push_back(getOp().getLoc());
  RuntimeValues results = interpreter.call(callee, std::move(arguments), depth);
  if (isShown)
    interpreter.calls.pop_back();
  return results;
}

} // namespace toy
