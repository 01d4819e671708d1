// Start here. The pipeline of chapter 2:
//
//   AST -> Importer -> resolveNames -> checkKinds -> IRGen --+--> Module --+--> Printer
//                                        IR text -> Reader --+             +--> Interpreter
#include "ch2/Chapter2.h"

#include "ch2/dialect/Ops.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/interp/Handlers.h"
#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"

#include "llvm/Support/FormatVariadic.h"

namespace toy {

Chapter2::Chapter2() {
  chapter = 2;
  defaultAction = "interp";
  addOps(ops::getAll());

  commandLine.addChoice("-x", inputKind, {"toy", "mlir"},
                        "The language of the input; a .mlir suffix implies mlir");
  commandLine.addFlag("--mlir-print-debuginfo", printsLocations,
                      "Print IR with the place in the source of each operation");
  commandLine.addFlag("--stats", showsStatistics,
                      "Count what the compiler made, on standard error");
  addModuleAction("mlir", "The IR, in MLIR's syntax",
                  [this](Module &module, raw_ostream &os) { return emitToyIR(module, os); });
  addModuleAction("interp", "Run the program on the interpreter",
                  [this](Module &module, raw_ostream &) {
                    return success(succeeded(runPasses(module)) && succeeded(interpret(module)));
                  });
}

void Chapter2::addOps(ArrayRef<const OpDefinition *> definitions) {
  for (const OpDefinition *definition : definitions) {
    dialect.ops[definition->name] = definition;
    if (!definition->builtin.empty())
      language.builtins[definition->builtin] = definition;
    if (Handler handler = makeHandler(*definition))
      handlers[definition] = std::move(handler);
  }
}

void Chapter2::addModuleAction(StringRef name, StringRef help, ModuleAction added) {
  addAction(name, help, onModule(std::move(added)));
}

Driver::Action Chapter2::onModule(ModuleAction body) {
  return [this, body = std::move(body)](raw_ostream &os) {
    Module module(context);
    return failed(loadModule(module)) ? failure() : body(module, os);
  };
}

bool Chapter2::isInputIR() const {
  return inputKind.empty() ? inputPath.ends_with(".mlir") : inputKind == "mlir";
}

int Chapter2::run() {
  if (isInputIR() && (actionName == "ast" || actionName == "tokens"))
    return commandLine.refuse("-emit=" + actionName + " needs Toy source, and the input is IR");
  return Chapter1::run();
}

std::optional<ast::File> Chapter2::loadProgram() {
  std::optional<ast::File> file = parse();
  if (file && failed(times.measure(
                  "parse", [&] { return importer.addImports(*file, sources, diagnostics); })))
    return std::nullopt;
  return file;
}

LogicalResult Chapter2::loadModule(Module &module) {
  if (isInputIR())
    return times.measure("read", [&] {
      return readModule(source, dialect, module, diagnostics,
                        followsLocations ? &sources : nullptr);
    });

  if (!program)
    program = loadProgram();
  if (!program)
    return failure();
  Frontend frontend(*program, language, context, diagnostics);
  if (failed(times.measure("check", [&] { return frontend.check(); })) ||
      failed(times.measure("generate-ir", [&] { return IRGen(frontend, module).emitFile(); })))
    return failure();
  for (const ast::FunctionDecl *function : ast::getAllFunctions(*program))
    warnOfLostWork(frontend, *function);
  return times.measure("verify", [&] { return verify(module, diagnostics); });
}

LogicalResult Chapter2::emitToyIR(Module &module, raw_ostream &os) {
  print(module, os, getPrintedLocations());
  return success();
}

Function Chapter2::getMain(Module &module) {
  Function main = module.lookup("main");
  if (!main)
    fail("there is no 'main' function to run");
  if (main.getNumArguments() > 0 || !main.getType().getResults().empty())
    fail("'main' must take nothing and return nothing");
  return main;
}

LogicalResult Chapter2::interpret(Module &module) {
  Function main = getMain(module);
  Effects effects;
  return times.measure(
      "run", [&] { return Interpreter(module, handlers, effects).run(main, diagnostics); });
}

void Chapter2::printReports() {
  Chapter1::printReports();
  if (showsStatistics)
    printStatistics(llvm::errs());
}

void Chapter2::printStatistics(raw_ostream &os) {
  // All IR is gone by now. Ending the storage's life here lets the table count real destructions.
  context.getUniquer().destroyStorage();
  constexpr const char *Row = "{0,-20} {1,10} {2,10} {3,10} {4,16}\n";
  os << llvm::formatv(Row, "storage kind", "instances", "hits", "bytes", "destructors run");
  for (const StorageClass &each : context.getUniquer().getClasses())
    os << llvm::formatv(Row, each.name, each.instances, each.hits, each.bytes, each.destructorsRun);
}

} // namespace toy
