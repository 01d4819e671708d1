// Brings the handful of LLVM containers and helpers that every file uses into namespace toy.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Casting.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

namespace toy {

using llvm::ArrayRef;
using llvm::cast;
using llvm::DenseMap;
using llvm::DenseSet;
using llvm::dyn_cast;
using llvm::failed;
using llvm::failure;
using llvm::function_ref;
using llvm::isa;
using llvm::LogicalResult;
using llvm::raw_ostream;
using llvm::SmallVector;
using llvm::StringLiteral;
using llvm::StringRef;
using llvm::succeeded;
using llvm::success;
using llvm::Twine;

} // namespace toy
