// Source files, and locations in them.
#pragma once

#include "common/LLVM.h"
#include "common/runtime/Error.h"

#include "llvm/Support/SourceMgr.h"

namespace toy {

/// A pointer into the text of a source file, or null for nowhere.
using Location = llvm::SMLoc;

/// Throws a ProgramError about `what` if `text` is over the limit for one input.
void checkSourceSize(StringRef text, const Twine &what);

/// Owns the text of every input, so that tokens, names and locations can point into it.
class SourceManager {
public:
  /// Reads a file, or standard input for "-". Throws ProgramError.
  StringRef addFile(StringRef path);

  /// Keeps a copy of `text`, less any byte order mark. Its lines count from `firstLine`.
  StringRef addText(StringRef name, StringRef text, int64_t firstLine = 1);

  /// A location that is nowhere gives the latest file's name, and no line.
  SourcePosition getPosition(Location loc) const;

private:
  llvm::SourceMgr buffers;
  std::vector<int64_t> firstLines;
};

} // namespace toy
