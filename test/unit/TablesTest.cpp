// An operation's behaviour is a row in each chapter's table. No operation may lack one.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Scalars.h"
#include "ch2/dialect/ShapeRules.h"
#include "ch3/StructOps.h"
#include "ch5/Chapter5.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch6/codegen/Translator.h"
#include "ch7/Chapter7.h"
#include "ch7/codegen/DeviceModule.h"
#include "ch7/offload/KernelBuilder.h"
#include "ch7/targets/KernelOps.h"
#include "test/unit/Catch.h"

namespace toy {

using Definitions = ArrayRef<const OpDefinition *>;
using Filter = function_ref<bool(const OpDefinition &)>;

/// A terminator only hands values to its parent, whose row deals with it.
static bool isNotTerminator(const OpDefinition &op) { return (op.traits & Terminator) == 0; }

template <typename Row>
static void checkRows(const OpTable<Row> &table, Definitions definitions,
                      Filter needsRow = isNotTerminator) {
  for (const OpDefinition *definition : definitions) {
    INFO(definition->name.str());
    if (needsRow(*definition))
      CHECK(table.contains(definition));
  }
}

TEST_CASE("Every operation that keeps a value static has a scalar function", "[tables]") {
  checkRows(getScalarFunctions(), ops::getAll(),
            [](const OpDefinition &op) { return (op.traits & KeepsStatic) != 0; });
}

// An element-wise operation has a rule only if it has a scalar function, so this checks both.
TEST_CASE("Every operation that gives a tensor has a shape rule", "[tables]") {
  checkRows(getShapeRules(), ops::getAll(), [](const OpDefinition &op) {
    return (op.traits & OnTensors) != 0 && op.results.isExactly(1);
  });
}

TEST_CASE("Every operation has an interpreter handler in its chapter", "[tables]") {
  checkRows(Chapter2().getHandlers(), ops::getAll());
  checkRows(Chapter3().getHandlers(), ops::getStructOps());
  checkRows(Chapter5().getHandlers(), getLoopLevelOps());
  checkRows(Chapter5().getHandlers(),
            {&nest::Generate, &nest::Update, &nest::Reduce, &nest::MatMul, &nest::Extract,
             &nest::ExtractFlat, &nest::Insert, &nest::Empty, &nest::Constant, &nest::Load,
             &nest::UpdateInto, &nest::ReduceInto, &nest::MatMulInto, &scf::ExecuteRegion});
  checkRows(Chapter7().getHandlers(), {&ops::Launch, &ops::Thread, &ops::Grid});
}

TEST_CASE("Every Toy operation has a lowering rule", "[tables]") {
  Chapter5 chapter;
  // Specialisation folds every toy.dim.
  checkRows(chapter.getLoweringRules(), ops::getAll(),
            [](const OpDefinition &op) { return isNotTerminator(op) && &op != &ops::Dim; });
  checkRows(chapter.getLoweringRules(), ops::getStructOps());
  // Launches and their threads have become grids by then.
  checkRows(Chapter7().getLoweringRules(), {&ops::Grid});
}

TEST_CASE("Every loop-level operation has a translation to LLVM", "[tables]") {
  checkRows(getHostTranslationRules(), getLoopLevelOps());
}

// The device's table is private to its translator, which stops at an operation that has no row.
TEST_CASE("Every GPU operation has a translation to LLVM", "[tables]") {
  Context context;
  Module module(context);
  Function kernel = Function::create(context, {}, "k", FunctionType::get(context, {}, {}));
  module.push_back(kernel);
  kernel.addEntryBlock();
  KernelBuilder k(kernel);
  k.setInsertionPointToEnd(kernel.getBody());
  k.getBlock(2);
  Value shared = k.allocateShared(gpu::BlockSize);
  Value x = k.load(shared, k.getThread());
  k.barrier();
  k.store(k.apply(gpu::FMA, {x, x, x}), shared, k.getThread());
  k.create(func::Return);

  std::string text;
  llvm::raw_string_ostream(text) << *extractKernels(module).code;
  CAPTURE(text);
  for (const char *name : {"@llvm.nvvm.read.ptx.sreg.ctaid.x(", "@llvm.nvvm.read.ptx.sreg.tid.x(",
                           "@toy_shared", "@llvm.nvvm.barrier.", "@llvm.fmuladd.f64("}) {
    CAPTURE(name);
    CHECK(StringRef(text).contains(name));
  }
}

TEST_CASE("Every operation with a row is in the list that those cases walk", "[tables]") {
  auto checkListed = [](const auto &table, Definitions listed) {
    for (const auto &row : table) {
      INFO(row.first->name.str());
      CHECK(llvm::is_contained(listed, row.first));
    }
  };
  checkListed(getShapeRules(), ops::getAll());
  checkListed(Chapter2().getHandlers(), ops::getAll());
  TranslationRules translations;
  addArithmeticTranslations(translations);
  addMemoryTranslations(translations);
  addControlTranslations(translations);
  checkListed(translations, getLoopLevelOps());
}

} // namespace toy
