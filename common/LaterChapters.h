// Tells someone who asks an early chapter for a later one's feature where to find it.
#pragma once

#include "common/LLVM.h"

namespace toy {

/// "chapter 3 adds structs; use toyc-ch3 or later".
std::string describeLaterFeature(const Twine &feature, unsigned chapter);

/// Why "--opt" or "--emit=ptx" is not accepted.
std::string describeUnknownOption(StringRef option);

} // namespace toy
