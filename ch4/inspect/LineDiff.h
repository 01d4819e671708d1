// Shows how one text differs from another.
#pragma once

#include "common/LLVM.h"

namespace toy {

/// Marks lines with `-` and `+`, among a few that stayed. A long diff or line is cut short.
void printDiff(StringRef before, StringRef after, raw_ostream &os);

} // namespace toy
