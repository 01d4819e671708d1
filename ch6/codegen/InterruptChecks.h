// Lets Ctrl-C stop compiled code. A signal can come at any instruction, even inside the allocator,
// so its handler only sets a flag. The code tests the flag where it is safe to fail.
#pragma once

#include "ch6/codegen/Translator.h"

namespace toy {

/// Puts a test before each call of loop-level IR, and in each loop that may take long. A nest's own
/// loops get none: they end by themselves, and a test would keep them from being vectorised.
void insertInterruptChecks(Module &module);

void addInterruptTranslation(TranslationRules &rules);

} // namespace toy
