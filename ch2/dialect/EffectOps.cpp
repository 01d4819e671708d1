// The operations that can stop a program, print, or touch a file. None may be moved or dropped.
#include "ch2/dialect/TypeQuery.h"
#include "ch2/interp/Handlers.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Print.h"

namespace toy {

static Type inferCheckScalar(const TypeQuery &query) {
  StringRef role = query.op.is(ops::CheckStep) ? "a loop's step" : "a loop bound";
  query.requireScalar(0, query.op.is(ops::CheckSeed) ? "a seed" : role);
  return query.getTensorType({});
}

static RuntimeValue checkBound(const Evaluation &e) {
  if (!runtime::isWhole(e.operands[0].number))
    runtime::failBound(e.operands[0].number);
  return e.operands[0];
}

static RuntimeValue checkStep(const Evaluation &e) {
  if (!runtime::isWhole(e.operands[0].number) || e.operands[0].number == 0)
    runtime::failStep(e.operands[0].number);
  return e.operands[0];
}

static RuntimeValue checkSeed(const Evaluation &e) {
  double seed = e.operands[0].number;
  if (!runtime::isWhole(seed) || seed < 0 || seed >= double(runtime::SeedLimit))
    runtime::failSeed(seed);
  return e.operands[0];
}

/// Like the check of an index, each gives the scalar that it checked.
static ToyOp checkRow(StringRef name, RuntimeValue (*evaluate)(const Evaluation &)) {
  return ToyOp({.name = name,
                .operands = 1,
                .traits = OnTensors,
                .inferType = inferCheckScalar,
                .evaluate = evaluate});
}

const ToyOp ops::CheckBound = checkRow("toy.check_bound", checkBound);
const ToyOp ops::CheckStep = checkRow("toy.check_step", checkStep);
const ToyOp ops::CheckSeed = checkRow("toy.check_seed", checkSeed);

static Type inferCheckSize(const TypeQuery &query) {
  query.requireScalar(0, query.op.get(attr::Role));
  return query.getTensorType({});
}

/// Chapter 4 puts one on each operand that decides a size and is not static. Then that stays so,
/// whatever the optimiser finds out about it.
const ToyOp ops::CheckSize({.name = "toy.check_size",
                            .operands = 1,
                            .traits = OnTensors,
                            .verify = [](Operation &op) { requireAttr(op, attr::Role); },
                            .inferType = inferCheckSize,
                            .evaluate =
                                [](const Evaluation &e) {
                                  return e.copy(double(runtime::checkInteger(
                                      e.getOp().get(attr::Role), e.operands[0].number)));
                                }});

static void verifyPrint(Operation &op) {
  if (!op.getAttrs().get(attr::Texts) && op.getNumOperands() > 0)
    return;
  ArrayRef<Attribute> text = requireAttr(op, attr::Texts).getValue();
  require(text.size() == op.getNumOperands() + 1 &&
              llvm::all_of(text, [](Attribute piece) { return piece.isa<StringAttr>(); }),
          "needs a string before each operand and one after the last");
}

StringRef getPrintText(Operation &print, unsigned i) {
  auto text = print.getAttr(attr::Texts);
  return text ? text.getValue()[i].cast<StringAttr>().getValue() : "";
}

static void runPrint(Execution &execution) {
  Effects &effects = execution.getEffects();
  for (unsigned i = 0; i < execution.size(); ++i) {
    effects.printText(getPrintText(execution.getOp(), i));
    effects.printTensor(getElements(execution[i]), getShape(execution[i]));
  }
  effects.printText(getPrintText(execution.getOp(), execution.size()));
  effects.endPrint();
}

const ToyOp ops::Print({.name = "toy.print",
                        .operands = atLeast(0),
                        .results = 0,
                        .traits = OnTensors,
                        .verify = verifyPrint,
                        .builtin = "print",
                        .help = "print(items...): writes tensors and strings, and ends the line",
                        .run = runPrint});

static void verifyPrintf(Operation &op) {
  require(runtime::splitFormat(requireAttr(op, attr::Format).getValue()).size() / 2 ==
              op.getNumOperands(),
          "needs an operand for each conversion of its format");
}

static void runPrintf(Execution &execution) {
  Effects &effects = execution.getEffects();
  std::vector<std::string> pieces = runtime::splitFormat(execution.getOp().get(attr::Format));
  for (auto [i, piece] : llvm::enumerate(pieces)) {
    if (i % 2 == 1)
      effects.printConverted(piece, getElements(execution[i / 2]));
    else if (!piece.empty())
      effects.printText(piece);
  }
  effects.endPrintf();
}

const ToyOp
    ops::Printf({.name = "toy.printf",
                 .operands = atLeast(0),
                 .results = 0,
                 .traits = OnTensors,
                 .verify = verifyPrintf,
                 .builtin = "printf",
                 .help = R"(printf("%.2f\n", x): writes with %d, %f, %e, %g and %c, as in C)",
                 .run = runPrintf});

static void verifyPath(Operation &op) {
  require(!requireAttr(op, attr::Path).getValue().contains('\0'), "has a NUL in its path");
}

/// A size of -1 is whatever the file has.
static Type inferLoad(const TypeQuery &query) {
  Shape shape;
  for (unsigned i = 0; i < query.size(); ++i)
    shape.push_back(query.getInteger(i) == -1 ? Dynamic : checkDimension(query.getInteger(i)));
  return query.getTensorType(shape);
}

static RuntimeValue evaluateLoad(const Evaluation &e) {
  Effects &effects = e.operands.getEffects();
  StringRef path = e.getOp().get(attr::Path);
  Shape shape(e.shape);
  if (llvm::is_contained(shape, Dynamic)) {
    llvm::replace(shape, Dynamic, int64_t(-1));
    shape = effects.measure(path, shape);
  }
  RuntimeValue result = makeTensor(shape);
  effects.load(path, getMutableElements(result), shape);
  return result;
}

const ToyOp ops::Load({.name = "toy.load",
                       .operands = atLeast(0),
                       .traits = OnTensors | TakesPath,
                       .verify = verifyPath,
                       .builtin = "load",
                       .help = "load(\"a.npy\", sizes...): a NumPy file; -1 takes any size",
                       .getSizeRole = dimensionsFrom<0>,
                       .inferType = inferLoad,
                       .evaluate = evaluateLoad});

static RuntimeValue evaluateRead(const Evaluation &e) {
  std::string bytes = e.operands.getEffects().read(e.getOp().get(attr::Path));
  RuntimeValue result = makeTensor(int64_t(bytes.size()));
  llvm::copy(StringRef(bytes).bytes(), getMutableElements(result).begin());
  return result;
}

const ToyOp ops::Read({.name = "toy.read",
                       .traits = OnTensors | TakesPath,
                       .verify = verifyPath,
                       .builtin = "read",
                       .help = "read(\"a.txt\"): the bytes of a file",
                       .inferType = [](const TypeQuery &query) -> Type {
                         return query.getTensorType({Dynamic});
                       },
                       .evaluate = evaluateRead});

static void runSave(Execution &execution) {
  execution.getEffects().save(execution.getOp().get(attr::Path), getElements(execution[0]),
                              getShape(execution[0]), execution[0].type);
}

const ToyOp ops::Save({.name = "toy.save",
                       .operands = 1,
                       .results = 0,
                       .traits = OnTensors | TakesPath,
                       .verify = verifyPath,
                       .builtin = "save",
                       .help = "save(\"a.npy\", x): writes a NumPy file",
                       .run = runSave});

} // namespace toy
