// Draws the data flow of each function, in the language of Graphviz.
#pragma once

#include "ch2/ir/Function.h"

namespace toy {

void printDot(Module &module, raw_ostream &os);

} // namespace toy
