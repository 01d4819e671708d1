// A loop that calls `exp` can be vectorised only if there is an `exp` for whole vectors. On x86,
// glibc has them, within 4 ulp, in libmvec. Without it such loops call the scalar functions.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace toy {

/// Tells LLVM of each function that is there and that this processor can run. It also loads the
/// library into this process, where the JIT will find it.
void addVectorMath(llvm::TargetLibraryInfoImpl &library, const llvm::StringMap<bool> &features);

} // namespace toy
