// Drives the real front end, reader and passes for the tests.
#include "test/unit/Compiler.h"

#include "ch1/Parser.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/ir/Verifier.h"
#include "ch2/text/Printer.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

void Compiler::throwIfFailed(LogicalResult result) {
  if (failed(result))
    fail(takeError());
}

void Compiler::generate(StringRef text) {
  ast::File file = Parser(sources.addText("test.toy", text), diagnostics).parseFile();
  throwIfFailed(diagnostics.getResult());
  Frontend frontend(file, language, context, diagnostics);
  throwIfFailed(frontend.check());
  throwIfFailed(IRGen(frontend, module).emitFile());
}

void Compiler::read(StringRef ir) {
  throwIfFailed(readModule(sources.addText("test.mlir", ir), dialect, module, diagnostics));
}

void Compiler::runThrough(StringRef pass) {
  passManager.options.optimizes = true;
  passManager.options.verifiesEach = true;
  Pipeline passes = getPipeline();
  do
    throwIfFailed(passManager.run(passes.at(passesRun), module));
  while (passes[passesRun++].name != pass);
}

Function Compiler::getFunction(StringRef name) const {
  Function function = module.lookup(name);
  if (!function)
    fail("there is no function '" + name.str() + "'");
  return function;
}

std::string Compiler::listFunctions() {
  return llvm::join(llvm::map_to_vector(module.getFunctions(),
                                        [](Function function) { return function.getName(); }),
                    "; ");
}

std::string Compiler::takeError() {
  std::string text;
  llvm::raw_string_ostream os(text);
  diagnostics.flush(os);
  return StringRef(text).split("error: ").second.split('\n').first.str();
}

std::string Compiler::verifyModule() {
  return succeeded(verify(module, diagnostics)) ? "" : takeError();
}

std::vector<Operation *> findOps(Function function, const OpDefinition &definition) {
  std::vector<Operation *> found;
  function.walk([&](Operation &op) {
    if (op.is(definition))
      found.push_back(&op);
  });
  return found;
}

Operation &getOnlyOp(Function function, const OpDefinition &definition) {
  std::vector<Operation *> found = findOps(function, definition);
  if (found.size() != 1)
    fail("expected one " + definition.name.str() + ", but found " + std::to_string(found.size()));
  return *found.front();
}

std::string printWithoutName(Function function) {
  std::string text;
  llvm::raw_string_ostream os(text);
  Printer(os).printSignatureAndBody(function);
  return text;
}

} // namespace toy
