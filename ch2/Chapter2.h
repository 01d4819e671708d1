// Chapter 2: from a syntax tree to IR, which can be printed, read back and run.
#pragma once

#include "ch1/Chapter1.h"
#include "ch2/frontend/Frontend.h"
#include "ch2/frontend/Imports.h"
#include "ch2/interp/Interpreter.h"
#include "ch2/text/Reader.h"

namespace toy {

class Chapter2 : public Chapter1 {
public:
  Chapter2();

  /// Gives operations to the reader, to the front end and to the interpreter.
  void addOps(ArrayRef<const OpDefinition *> definitions);

  /// Adds an action that starts from the IR of the input.
  using ModuleAction = std::function<LogicalResult(Module &, raw_ostream &)>;
  void addModuleAction(StringRef name, StringRef help, ModuleAction added);
  Action onModule(ModuleAction body);

  bool isInputIR() const;
  /// Reads the input, whether it is source or IR.
  virtual LogicalResult loadModule(Module &module);

  /// Runs all of this chapter's passes. Chapter 2 has none.
  virtual LogicalResult runPasses(Module &) { return success(); }
  /// Only those that leave the IR in the Toy dialect.
  virtual LogicalResult runToyPasses(Module &) { return success(); }

  /// For the printer: null unless --mlir-print-debuginfo is given.
  const SourceManager *getPrintedLocations() const { return printsLocations ? &sources : nullptr; }

  Context context;
  // The tables that later chapters add to.
  Language language;
  Dialect dialect;
  Handlers handlers;

  /// Whether errors in IR that is read are reported where its `loc(...)` point.
  bool followsLocations = true;

protected:
  /// What -emit=mlir does.
  virtual LogicalResult emitToyIR(Module &module, raw_ostream &os);
  virtual LogicalResult interpret(Module &module);
  /// Throws if the program has no `main` to run.
  static Function getMain(Module &module);

  int run() override;
  void printReports() override;
  virtual void printStatistics(raw_ostream &os);

private:
  std::optional<ast::File> loadProgram();

  Importer importer;
  std::optional<ast::File> program; // With all that it imports.
  std::string inputKind;
  bool printsLocations = false;
  bool showsStatistics = false;
};

} // namespace toy
