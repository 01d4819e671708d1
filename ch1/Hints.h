// Guesses what was meant by a mistake. This runs only after one, so a wrong guess can never refuse
// a valid program.
#pragma once

#include "ch1/Token.h"

namespace toy {

/// What to say of text that another language has, or a word processor makes. Null for any other.
const char *findAdvice(StringRef text);

/// Where the parser stood when it met a token that it could not take.
struct Mistake {
  Token first; // Of the innermost statement or declaration.
  Token beforePrevious, previous, current, next;
  bool isInHeader;
  bool isOutsideFunctions;
};

/// Something to add to "expected this, found that", or nothing.
std::string findHint(const Mistake &mistake);

} // namespace toy
