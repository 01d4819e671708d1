// Chapter 7's tools: kernels, for --check-passes, --remarks and --explore.
#pragma once

#include "ch6/tools/Tools6.h"
#include "ch7/Chapter7.h"

namespace toy {

class Tools7 : public Tools6 {
public:
  explicit Tools7(Chapter7 &compiler);

protected:
  Pipeline getAllPasses() override;
  void addRemarkers(Remarkers &remarkers, Remarks &remarks) override;
  LogicalResult addModuleStages(Module &module, explore::Page &page) override;

private:
  LogicalResult makeKernels(Module &module, explore::Page &page);

  Chapter7 &compiler;
};

/// Lets the interpreter run kernels before they are lowered, one thread after another.
void addKernelHandlers(Handlers &handlers);

} // namespace toy
