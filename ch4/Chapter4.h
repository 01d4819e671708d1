// Chapter 4: cloning, and what it gives: shapes checked before anything runs, gradients, and -opt.
#pragma once

#include "ch3/Chapter3.h"
#include "ch4/grad/Grad.h"
#include "ch4/passes/PassManager.h"

namespace toy {

class Chapter4 : public Chapter3 {
public:
  Chapter4();

  /// All the passes, in order. Each later chapter has a list of its own.
  virtual Pipeline getPipeline();
  LogicalResult runPasses(Module &module) override;
  LogicalResult runToyPasses(Module &module) override;

  PassManager passManager{diagnostics, times};
  Derivatives derivatives;

protected:
  LogicalResult emitToyIR(Module &module, raw_ostream &os) override;
  int run() override;
  void printStatistics(raw_ostream &os) override;

  size_t specializedCount = 0;
  size_t inlinedCount = 0;

private:
  Gradients gradients;
};

} // namespace toy
