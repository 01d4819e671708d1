// An input is compiled with only the definitions that it reaches. So it takes no longer as the
// session grows, and a definition that is unfinished or out of date troubles only its own callers.
#pragma once

#include "ch1/AST.h"

namespace toy {

/// Those of `definitions` that are in `roots`, or that these name, directly or through others.
ast::File gatherReached(const ast::File &roots, const ast::File &definitions);

} // namespace toy
