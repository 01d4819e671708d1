// Chapter 2's tools: -emit=dot, and the IR on the page of --explore.
#pragma once

#include "ch1/tools/Tools1.h"
#include "ch2/Chapter2.h"
#include "ch2/ir/Function.h"

namespace toy {

class Tools2 : public Tools1 {
public:
  explicit Tools2(Chapter2 &compiler);

protected:
  LogicalResult addStages(explore::Page &page) override;
  /// The stages that start from the IR of the input.
  virtual LogicalResult addModuleStages(Module &module, explore::Page &page);

private:
  Chapter2 &compiler;
};

// Draws the data flow of each function, in the language of Graphviz.

void printDot(Module &module, raw_ostream &os);

} // namespace toy
