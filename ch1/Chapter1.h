// Chapter 1: from text to a syntax tree.
#pragma once

#include "ch1/AST.h"
#include "common/Driver.h"

namespace toy {

class Chapter1 : public Driver {
public:
  Chapter1();

  /// Nothing, if there were syntax errors.
  std::optional<ast::File> parse();
};

} // namespace toy
