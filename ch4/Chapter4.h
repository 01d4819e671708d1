// Chapter 4: cloning, and what it gives: shapes checked before anything runs, and -opt.
#pragma once

#include "ch3/Chapter3.h"
#include "ch4/inspect/Inspector.h"
#include "ch4/passes/PassManager.h"
#include "ch4/specialize/ShapeModel.h"

namespace toy {

class Chapter4 : public Chapter3 {
public:
  Chapter4();

protected:
  LogicalResult emitToyIR(Module &module, raw_ostream &os) override;
  LogicalResult runPasses(Module &module) override { return inspector.run(passes, module); }
  LogicalResult runToyPasses(Module &module) override;
  LogicalResult addModuleStages(Module &module, explore::Page &page) override;
  int run() override;
  void printStatistics(raw_ostream &os) override;

  ShapeModels shapeModels;
  PassManager passManager{diagnostics, times};
  Inspector inspector{passManager, handlers, diagnostics};
  /// The whole pipeline. Later chapters append to it.
  std::vector<Pass> passes;
  std::vector<Pass>::iterator findPass(StringRef name);
  void insertPassBefore(StringRef next, Pass pass);

private:
  StringRef lastToyPass; // Up to here, the IR stays in the Toy dialect.
  size_t specializedCount = 0;
  size_t inlinedCount = 0;
};

} // namespace toy
