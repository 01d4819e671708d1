// A trial runs a program on the interpreter, to see what it would do. Nothing is printed and no
// file is written. It is ready for IR that a wrong pass has made: it always ends, and in one piece.
#pragma once

#include "ch2/interp/Interpreter.h"

#include <ctime>
#include <map>

namespace toy {

/// Something that a user can see a program do.
struct Effect {
  Location loc;
  std::string action; // All but the numbers: `prints "loss " <2, 3>`, `stops: ...`.
  std::vector<double> numbers;
  bool isFault = false; // Only a wrong compiler makes a program do this.
};

struct Trace {
  std::vector<Effect> effects;
  double turns = 0;        // Of all its loops.
  bool isCutShort = false; // It ran out of time, and the program would have gone on.
};

class Trial : private Effects {
public:
  /// A loop is taken to be endless once the program has gone well past `expectedTurns`.
  /// The trial is cut short after `seconds` of the processor's time.
  Trial(Handlers chapterHandlers, double expectedTurns, int64_t seconds);
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;

  /// Why `module` cannot be interpreted, or nothing.
  std::string findObstacle(Module &module) const;
  Trace run(Module &module, const SourceManager &sources);

  // The rest is for handlers. Each level of IR has its own for loops.

  /// Makes `definition` run through `wrapper`, which is given the handler that it had.
  void wrap(const OpDefinition &definition, std::function<void(Execution &, const Handler &)>);

  void startForLoop(double turns);
  void takeTurnOfWhileLoop();

  Handlers handlers;
  /// The functions without a body that the handlers can call.
  DenseSet<StringRef> library;
  /// Runs last, and gives a fault that shows only then, or nothing.
  std::function<std::string()> findFinalFault;

private:
  struct File {
    Shape shape;
    std::vector<double> elements;
    ElementType type;
  };

  void printText(StringRef text) override;
  void printTensor(ArrayRef<double> elements, ArrayRef<int64_t> shape) override;
  void endPrint() override;
  void printConverted(StringRef conversion, ArrayRef<double> elements) override;
  void endPrintf() override { endPrint(); }
  void save(StringRef path, ArrayRef<double> elements, ArrayRef<int64_t> shape,
            ElementType type) override;
  // These three see what this trial has saved.
  std::string read(StringRef path) override;
  Shape measure(StringRef path, ArrayRef<int64_t> wanted) override;
  void load(StringRef path, llvm::MutableArrayRef<double> elements,
            ArrayRef<int64_t> shape) override;

  void addToyHandlers();
  void watchClock();
  void stop(Location where, StringRef message);

  double turnLimit;
  std::clock_t deadline;
  uint64_t steps = 0;
  double whileTurns = 0;
  Location loc; // Of the operation that is running.
  Trace trace;
  Effect printing;
  std::map<std::string, File> files;
};

/// Returns false if `work` crashes. What it throws is thrown on.
bool survives(function_ref<void()> work);

} // namespace toy
