// Chapter 1's tools: the tokens and the tree, on the page of --explore.
#pragma once

#include "ch1/Chapter1.h"
#include "common/tools/Tools.h"

namespace toy {

class Tools1 : public Tools {
public:
  explicit Tools1(Chapter1 &compiler) : Tools(compiler), compiler(compiler) {}

protected:
  LogicalResult addStages(explore::Page &page) override;
  void addSpans(explore::Page &page, StringRef text) override;

private:
  Chapter1 &compiler;
};

} // namespace toy
