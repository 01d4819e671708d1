// Source files, and locations in them.
#pragma once

#include "common/LLVM.h"
#include "common/runtime/Error.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"

namespace toy {

/// A pointer into the text of a source file, or null for nowhere.
using Location = llvm::SMLoc;

/// Throws a ProgramError about `what` if `text` is over the limit for one input.
void checkSourceSize(StringRef text, const Twine &what);

/// Compiling a token may take 5 KB, so how many an input may have depends on the memory.
size_t getTokenLimit();
std::string describeTokenLimit();

/// Owns the text of every input, so that tokens, names and locations can point into it.
struct LocatedError : ProgramError {
  LocatedError(Location loc, const std::string &message) : ProgramError(message), loc(loc) {}
  Location loc;
};

class SourceManager {
public:
  /// Reads a file, or standard input for "-". Throws ProgramError.
  StringRef addFile(StringRef path);

  /// Keeps a copy of `text`, less any byte order mark. Its lines count from `firstLine`.
  StringRef addText(StringRef name, StringRef text, int64_t firstLine = 1);

  /// IR can say where in some other file an operation came from. That file is not read.
  void redirect(Location loc, StringRef file, int64_t line, int64_t column);

  /// A location that is nowhere gives the latest file's name, and no line.
  SourcePosition getPosition(Location loc) const;

private:
  llvm::SourceMgr buffers;
  std::vector<int64_t> firstLines;
  llvm::StringSet<> otherFiles;
  DenseMap<const char *, SourcePosition> redirections;
};

} // namespace toy
