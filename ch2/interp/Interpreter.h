// The interpreter runs IR one operation at a time. It is the meaning of the language, and the
// judge of every pass. It knows no operation itself: each chapter gives it handlers.
#pragma once

#include "ch2/interp/RuntimeValue.h"
#include "ch2/ir/CallGraph.h"
#include "common/Diagnostics.h"
#include "common/runtime/Print.h"

#include <functional>

namespace toy {

class Execution;
using Handler = std::function<void(Execution &)>;
using Handlers = OpTable<Handler>;

/// All that a program can do to the world outside. A tool can stand in for it.
class Effects {
public:
  virtual ~Effects() = default;
  virtual void printText(StringRef text) { runtime::printText(text); }
  virtual void printTensor(ArrayRef<double> elements, ArrayRef<int64_t> shape) {
    runtime::printTensor(elements.data(), shape);
  }
  virtual void endPrint() { runtime::endPrint(); }
  virtual void printConverted(StringRef conversion, ArrayRef<double> elements) {
    runtime::printConverted(conversion, elements);
  }
  virtual void endPrintf() { runtime::endPrintf(); }
  virtual void save(StringRef path, ArrayRef<double> elements, ArrayRef<int64_t> shape,
                    ElementType type);
  virtual std::string read(StringRef path);
  /// The shape of a .npy file, which must be `wanted` wherever that is not -1.
  virtual Shape measure(StringRef path, ArrayRef<int64_t> wanted);
  virtual void load(StringRef path, llvm::MutableArrayRef<double> elements,
                    ArrayRef<int64_t> shape);
};

class Interpreter {
public:
  Interpreter(Module &module, const Handlers &handlers, Effects &effects);

  /// Runs a function that takes nothing. Reports a run-time error at the operation that met it.
  LogicalResult run(Function function, Diagnostics &diagnostics);

private:
  friend class Execution;

  // Before a function first runs, it is turned into these, where each value is the number of a
  // slot in a frame and each operation has its handler at hand.
  using Slot = unsigned;
  struct Instruction;
  struct Code {
    SmallVector<Slot> arguments;
    std::vector<Instruction> instructions;
  };
  struct Instruction {
    Operation *op;
    const Handler *handler; // Null for a terminator that only hands values to its parent.
    SmallVector<Slot, 4> operands;
    SmallVector<bool, 4> isLastUse;
    SmallVector<Slot, 1> results;
    SmallVector<Slot, 2> dying;
    std::vector<Code> regions;
  };
  struct Routine {
    Code body;
    unsigned slotCount = 0;
  };
  class Translator;

  struct Frame {
    Function function;
    int64_t recursionDepth;
    std::vector<RuntimeValue> slots;
    /// The return, break or continue that is under way, if one is, and its operands.
    const OpDefinition *jump = nullptr;
    RuntimeValues carried;
  };

  RuntimeValues call(Function function, RuntimeValues arguments, int64_t recursionDepth);
  RuntimeValues runCode(const Code &code, Frame &frame, RuntimeValues arguments);

  Module &module;
  const Handlers &handlers;
  Effects &effects;
  CallGraph callGraph;
  DenseMap<Function, std::unique_ptr<Routine>> routines;
  Operation *current = nullptr;
  std::vector<Location> calls; // Those that are under way.
  unsigned nesting = 0;
};

/// One operation as it runs: all that a handler sees.
class Execution {
public:
  Operation &getOp() const { return *instruction.op; }
  Module &getModule() const { return interpreter.module; }
  Effects &getEffects() const { return interpreter.effects; }

  unsigned size() const { return instruction.operands.size(); }
  const RuntimeValue &operator[](unsigned i) const { return frame.slots[instruction.operands[i]]; }
  /// An operand to keep or to change. At its last use it is moved, so that it is not shared.
  RuntimeValue take(unsigned i);
  RuntimeValues takeFrom(unsigned first);

  RuntimeValue &result(unsigned i = 0) { return frame.slots[instruction.results[i]]; }
  void setResults(RuntimeValues values);

  /// Gives the operands of the region's terminator, or nothing if a jump has left it.
  RuntimeValues runRegion(unsigned i, RuntimeValues arguments = {});
  RuntimeValues call(Function callee, RuntimeValues arguments);
  /// Leaves all regions, as far as the function or the loop that takes the jump.
  void startJump();
  bool isJumping() const { return frame.jump != nullptr; }
  /// If a jump of this kind is under way, ends it, and puts its operands in `carried`.
  bool takeJump(const OpDefinition &kind, RuntimeValues &carried);

private:
  friend class Interpreter;
  Execution(Interpreter &interpreter, Interpreter::Frame &frame,
            const Interpreter::Instruction &instruction)
      : interpreter(interpreter), frame(frame), instruction(instruction) {}

  Interpreter &interpreter;
  Interpreter::Frame &frame;
  const Interpreter::Instruction &instruction;
};

} // namespace toy
