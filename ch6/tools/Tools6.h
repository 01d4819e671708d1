// Chapter 6's tools: LLVM's part in --remarks and --explore.
#pragma once

#include "ch5/tools/Tools5.h"
#include "ch6/Chapter6.h"

namespace toy {

class Tools6 : public Tools5 {
public:
  explicit Tools6(Chapter6 &compiler) : Tools5(compiler), compiler(compiler) {}

protected:
  std::optional<int> start() override;
  LogicalResult addModuleStages(Module &module, explore::Page &page) override;
  void addRemarkers(Remarkers &remarkers, Remarks &remarks) override;

private:
  Chapter6 &compiler;
};

/// Says what LLVM vectorises: in every function, or only in those that the JIT would optimise.
std::unique_ptr<Remarker> createVectorRemarker(Remarks &remarks, bool optimizesAll);

} // namespace toy
