// What chapter 6 adds to --remarks.
#pragma once

#include "ch4/inspect/Inspector.h"

namespace toy {

/// Says what LLVM vectorises when it compiles for this -emit action. Null if it takes no part.
std::unique_ptr<Remarker> createVectorRemarker(Remarks &remarks, StringRef actionName);

} // namespace toy
