// An operation's behaviour is a row in each chapter's table. No operation may lack one.
#include "ch2/dialect/Ops.h"
#include "ch2/dialect/TypeQuery.h"
#include "ch3/StructOps.h"
#include "ch4/grad/Grad.h"
#include "ch5/Chapter5.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "ch6/codegen/Translator.h"
#include "ch7/Chapter7.h"
#include "ch7/codegen/DeviceModule.h"
#include "ch7/offload/KernelBuilder.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/tools/Tools7.h"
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

TEST_CASE("Every row has a meaning, and a type rule if it gives a tensor", "[tables]") {
  for (const OpDefinition *op : ops::getAll()) {
    INFO(op->name.str());
    CHECK((!isNotTerminator(*op) || op->element.compute || op->evaluate || op->run));
    CHECK(((op->traits & KeepsStatic) == 0 || op->element.compute));
    CHECK(((op->traits & OnTensors) == 0 || !op->results.isExactly(1) || op->inferType));
  }
}

TEST_CASE("Every operation that can be read has a handler and a lowering", "[tables]") {
  Chapter7 compiler;
  Tools7 tools(compiler);
  std::vector<const OpDefinition *> all = {&ops::Grid};
  for (const auto &entry : compiler.dialect.ops)
    all.push_back(entry.second);
  checkRows(compiler.handlers, all,
            [](const OpDefinition &op) { return isNotTerminator(op) && &op != &ops::Grad; });
  // Gradients are built before lowering, and launches and their threads become grids.
  checkRows(compiler.loweringRules, all, [](const OpDefinition &op) {
    return isNotTerminator(op) &&
           !llvm::is_contained({&ops::Grad, &ops::StopGradient, &ops::Launch, &ops::Thread}, &op);
  });
}

TEST_CASE("Every operation that can be read has a derivative, or says that it has none",
          "[tables]") {
  Chapter7 compiler;
  std::vector<const OpDefinition *> all;
  for (const auto &entry : compiler.dialect.ops)
    all.push_back(entry.second);
  checkRows(compiler.derivatives, all, [](const OpDefinition &) { return true; });
}

TEST_CASE("The loop level runs on the interpreter and translates to LLVM alike", "[tables]") {
  Chapter5 compiler;
  TranslationRules translations;
  addArithmeticTranslations(translations);
  addMemoryTranslations(translations);
  addControlTranslations(translations);
  std::vector<const OpDefinition *> translated;
  llvm::append_range(translated, translations.keys());
  checkRows(compiler.handlers, translated);

  std::vector<const OpDefinition *> handled;
  llvm::append_range(handled, compiler.handlers.keys());
  checkRows(translations, handled, [](const OpDefinition &op) {
    // The outliner leaves no scf.execute_region.
    return op.name.starts_with("toy.") ? !op.element.loopName.empty()
                                       : isNotTerminator(op) && &op != &scf::ExecuteRegion;
  });
}

TEST_CASE("Every builtin explains itself", "[tables]") {
  Chapter7 compiler;
  for (const auto &[name, builtin] : compiler.language.builtins) {
    CAPTURE(name.str());
    CHECK(builtin->help.starts_with((name + "(").str()));
    CHECK(builtin->help.contains("): "));
  }
}

TEST_CASE("The tools can run every nest", "[tables]") {
  Chapter5 compiler;
  Tools5 tools(compiler);
  checkRows(compiler.handlers,
            {&nest::Compute, &nest::ComputeInto, &nest::Extract, &nest::ExtractFlat, &nest::Insert,
             &nest::Empty, &nest::Constant, &nest::Load, &nest::Dim, &scf::ExecuteRegion});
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
  Value shared = k.allocateShared(gpu::BlockSize, ElementType::F64);
  Value x = k.load(shared, k.getThread());
  k.barrier();
  k.store(k.apply(math::FMA, {x, x, x}), shared, k.getThread());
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

} // namespace toy
