// Runs a trial, and gives it the handlers of the Toy dialect that record and guard.
#include "ch4/tools/Trial.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "common/runtime/Npy.h"
#include "common/runtime/Print.h"

#include "llvm/Support/CrashRecoveryContext.h"

#include <filesystem>

namespace toy {

bool survives(function_ref<void()> work) {
  std::exception_ptr thrown;
  llvm::CrashRecoveryContext::Enable();
  bool hasSurvived = llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  if (!llvm::CrashRecoveryContext::GetCurrent())
    llvm::CrashRecoveryContext::Disable();
  if (thrown)
    std::rethrow_exception(thrown);
  return hasSurvived;
}

Trial::Trial(Handlers chapterHandlers, double expectedTurns, int64_t seconds)
    : handlers(std::move(chapterHandlers)), turnLimit(4 * expectedTurns + 1000),
      deadline(std::clock() + seconds * CLOCKS_PER_SEC) {
  addToyHandlers();
}

std::string Trial::findObstacle(Module &module) const {
  Function main = module.lookup("main");
  if (!main || main.getNumArguments() > 0)
    return "there is no 'main' to run";
  std::string obstacle;
  for (Function function : module.getFunctions()) {
    if (function.isDeclaration() && !library.contains(function.getName().split('.').first))
      return "the interpreter cannot call '" + function.getName().str() + "'";
    function.walk([&](Operation &op) {
      if (!op.hasTrait(Terminator) && !handlers.contains(&op.getDefinition()))
        obstacle = "the interpreter has no handler for '" + op.getName().str() + "'";
    });
  }
  return obstacle;
}

void Trial::watchClock() {
  constexpr uint64_t StepsBetweenLooks = 1024;
  if (++steps % StepsBetweenLooks != 0 || std::clock() < deadline)
    return;
  trace.isCutShort = true;
  failInternally("is out of time");
}

Trace Trial::run(Module &module, const SourceManager &sources) {
  for (Handler &handler : llvm::make_second_range(handlers))
    handler = [this, plain = handler](Execution &e) {
      watchClock();
      loc = e.getOp().getLoc();
      plain(e);
    };
  Diagnostics errors(sources);
  bool hasSurvived = survives(
      [&] { (void)Interpreter(module, handlers, *this).run(module.lookup("main"), errors); });
  std::string finalFault = findFinalFault ? findFinalFault() : "";
  if (trace.isCutShort)
    return std::move(trace);
  if (!hasSurvived)
    stop({}, (FaultPrefix + "crashes").str());
  else if (failed(errors.getResult()))
    stop(errors.getErrors().front().loc, errors.getErrors().front().message);
  else if (!finalFault.empty())
    stop({}, FaultPrefix.str() + finalFault);
  return std::move(trace);
}

void Trial::stop(Location where, StringRef message) {
  bool isFault = message.consume_front(FaultPrefix);
  trace.effects.push_back({where, (isFault ? "" : "stops: ") + message.str(), {}, isFault});
}

void Trial::wrap(const OpDefinition &definition,
                 std::function<void(Execution &, const Handler &)> wrapper) {
  Handler &handler = handlers[&definition];
  handler = [wrapper = std::move(wrapper), plain = handler](Execution &e) { wrapper(e, plain); };
}

void Trial::printText(StringRef text) {
  llvm::raw_string_ostream os(printing.action);
  if (!text.empty())
    printQuoted(os << " ", text);
}

void Trial::printTensor(ArrayRef<double> elements, ArrayRef<int64_t> shape) {
  printing.action += shape.empty() ? " a scalar" : " " + formatShape(shape);
  llvm::append_range(printing.numbers, elements);
}

void Trial::printConverted(StringRef conversion, ArrayRef<double> elements) {
  runtime::checkConvertible(conversion, elements);
  printing.action += " " + conversion.str() + " of " + countOf(elements.size(), "number");
  llvm::append_range(printing.numbers, elements);
}

void Trial::endPrint() {
  trace.effects.push_back({loc, "prints" + printing.action, std::move(printing.numbers)});
  printing = Effect();
}

/// `a.npy` and `./a.npy` are one file.
static std::string identify(StringRef path) {
  std::error_code error;
  std::string whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path.str(), error), error);
  return error ? path.str() : whole;
}

void Trial::save(StringRef path, ArrayRef<double> elements, ArrayRef<int64_t> shape,
                 ElementType type) {
  files[identify(path)] = {Shape(shape), elements.vec(), type};
  trace.effects.push_back(
      {loc, "saves " + formatShape(shape, type) + " to '" + path.str() + "'", elements.vec()});
}

/// What a trial took from a pipe, the real run would not get.
static StringRef refusePipe(StringRef path) {
  if (std::error_code error; std::filesystem::is_other(path.str(), error))
    failInternally("reads '" + path + "', which can be read only once");
  return path;
}

std::string Trial::read(StringRef path) {
  auto file = files.find(identify(path));
  if (file == files.end())
    return Effects::read(refusePipe(path));
  const auto &[shape, elements, type] = file->second;
  return runtime::formatNpyHeader(shape, type) + encodeElements(elements, type);
}

Shape Trial::measure(StringRef path, ArrayRef<int64_t> wanted) {
  auto file = files.find(identify(path));
  if (file == files.end())
    return Effects::measure(path, wanted);
  runtime::checkNpyShape(path.str(), file->second.shape, wanted);
  return file->second.shape;
}

void Trial::load(StringRef path, llvm::MutableArrayRef<double> elements, ArrayRef<int64_t> shape) {
  auto file = files.find(identify(path));
  if (file == files.end())
    return Effects::load(refusePipe(path), elements, shape);
  measure(path, shape);
  llvm::copy(file->second.elements, elements.begin());
}

/// Lowering adds loops over elements, but none over more than a tensor can be interpreted with.
void Trial::startForLoop(double turns) {
  constexpr double MaxElements = 1e8;
  if (turns > std::max(turnLimit, MaxElements))
    failInternally("does not leave this loop");
  trace.turns += std::max(turns, 0.0);
}

void Trial::takeTurnOfWhileLoop() {
  if (++whileTurns > turnLimit)
    failInternally("does not leave this loop");
  ++trace.turns;
  watchClock();
}

/// The interpreter goes by the shapes that it meets, but lowering will go by the types.
static void guardResultShape(Execution &e, const Handler &plain) {
  plain(e);
  auto type = e.getOp().getResult().getType().dyn_cast<TensorType>();
  if (type && type.isRanked() && !llvm::equal(getShape(e.result()), type.getShape(), fitsSize))
    failInternally("computes shape " + formatShape(getShape(e.result())) + " where the type says " +
                   formatShape(type.getShape()));
}

void Trial::addToyHandlers() {
  handlers[&ops::While] = [this](Execution &e) {
    runWhileLoop(e, [this](const RuntimeValue &condition) {
      takeTurnOfWhileLoop();
      return isTrue(condition);
    });
  };
  wrap(ops::For, [this](Execution &e, const Handler &plain) {
    startForLoop(e[ForOp::Upper].number - e[ForOp::Lower].number);
    plain(e);
  });
  for (const OpDefinition *definition : ops::getAll())
    if ((definition->traits & OnTensors) != 0 && definition->results.isExactly(1))
      wrap(*definition, guardResultShape);
}

} // namespace toy
