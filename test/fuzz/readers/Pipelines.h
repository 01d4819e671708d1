// Sends one input, of any bytes, down each of the compiler's pipelines.
#pragma once

#include "common/LLVM.h"

namespace toy {

enum class InputKind : uint8_t { Source, IR };

/// Aborts unless each pipeline either accepts the input or gives a located error.
void tryPipelines(StringRef text, InputKind kind);

} // namespace toy
