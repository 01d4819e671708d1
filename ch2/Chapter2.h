// Chapter 2: from a syntax tree to IR, which can be printed, read back and run.
#pragma once

#include "ch1/Chapter1.h"
#include "ch2/frontend/Frontend.h"
#include "ch2/interp/Interpreter.h"
#include "ch2/text/Reader.h"

namespace toy {

class Chapter2 : public Chapter1 {
public:
  Chapter2();

  const Handlers &getHandlers() const { return handlers; }

protected:
  /// Adds an action that starts from the IR of the input.
  using ModuleAction = std::function<LogicalResult(Module &, raw_ostream &)>;
  void addModuleAction(StringRef name, StringRef help, ModuleAction action);

  /// What -emit=mlir does.
  virtual LogicalResult emitToyIR(Module &module, raw_ostream &os);
  /// Runs all of this chapter's passes. Chapter 2 has none.
  virtual LogicalResult runPasses(Module &) { return success(); }
  /// Only those that leave the IR in the Toy dialect.
  virtual LogicalResult runToyPasses(Module &) { return success(); }
  virtual LogicalResult interpret(Module &module);

  LogicalResult addStages(explore::Page &page) override;
  /// The stages of --explore that start from the IR of the input.
  virtual LogicalResult addModuleStages(Module &module, explore::Page &page);

  /// Throws if the program has no `main` to run.
  static Function getMain(Module &module);

  /// For the printer: null unless --mlir-print-debuginfo is given.
  const SourceManager *getPrintedLocations() const { return printsLocations ? &sources : nullptr; }

  int run() override;
  void printReports() override;
  virtual void printStatistics(raw_ostream &os);

  Context context;
  // The tables that later chapters add to.
  Language language;
  Dialect dialect;
  Handlers handlers;

private:
  bool isInputIR() const;
  LogicalResult loadModule(Module &module);

  std::string inputKind;
  bool printsLocations = false;
  bool showsStatistics = false;
};

} // namespace toy
