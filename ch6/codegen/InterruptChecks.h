// Lets Ctrl-C stop compiled code. A signal can come at any instruction, even inside the allocator,
// so its handler only sets a flag. The code tests the flag where it is safe to fail.
#pragma once

#include "ch6/codegen/Translator.h"

namespace toy {

/// Puts a test in each loop and function of loop-level IR. A nest's own loops get none: they end by
/// themselves, and a test would keep them from being vectorised.
void insertInterruptChecks(Module &module);

void addInterruptTranslation(TranslationRules &rules);

} // namespace toy
