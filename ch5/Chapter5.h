// Chapter 5: from whole tensors to loops over buffers.
#pragma once

#include "ch4/Chapter4.h"
#include "ch5/lower/Lowering.h"
#include "ch5/recipes/Machine.h"

namespace toy {

class Chapter5 : public Chapter4 {
public:
  Chapter5();

  Pipeline getPipeline() override;

  LoweringRules loweringRules;
  Machine machine;

protected:
  LogicalResult interpret(Module &module) override;
};

} // namespace toy
