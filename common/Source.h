// Source files, and locations in them.
#pragma once

#include "common/LLVM.h"
#include "common/runtime/Error.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"

namespace toy {

/// A call that has been inlined, and then any within its callee, on the way to some operation.
struct InlinedCall {
  const char *place;
  const InlinedCall *inner;
};

/// A pointer into the text of a source file, or null for nowhere.
struct Location : llvm::SMLoc {
  static Location getFromPointer(const char *pointer) { return {SMLoc::getFromPointer(pointer)}; }

  /// Only a run-time error looks at these. They play no part in comparing two locations.
  const InlinedCall *inlinedCalls = nullptr;
};

/// `loc`, and then the inlined calls that lead to it, the innermost first.
std::vector<Location> getTrail(Location loc);

/// Throws a ProgramError about `what` if `text` is over the limit for one input.
void checkSourceSize(StringRef text, const Twine &what);

/// Compiling a token may take 5 KB, so how many an input may have depends on the memory.
size_t getTokenLimit();
std::string describeTokenLimit();

struct LocatedError : ProgramError {
  LocatedError(Location loc, const std::string &message) : ProgramError(message), loc(loc) {}
  Location loc;
};

/// Owns the text of every input, so that tokens, names and locations can point into it.
class SourceManager {
public:
  /// Reads a file, or standard input for "-". Throws ProgramError.
  StringRef addFile(StringRef path);

  /// Keeps a copy of `text`, less any byte order mark. Its lines count from `firstLine`.
  StringRef addText(StringRef name, StringRef text, int64_t firstLine = 1);

  /// Refuses from now on to read `path`, since `option` is going to write to it.
  void reserveForOutput(StringRef option, const std::string &path) {
    outputs.emplace_back(option, path);
  }
  /// Set once such a file has turned out to be an input. Then nothing may be written.
  bool hasMetOutput = false;

  struct File {
    StringRef name;
    StringRef text;
  };
  std::vector<File> getFiles() const;
  /// Takes in another manager's file where it lies, so that its locations are good here too.
  void borrow(File file);

  /// IR can say where in some other file an operation came from. That file is not read.
  void redirect(Location loc, StringRef file, int64_t line, int64_t column);

  /// A location that is nowhere gives the name of the input, and no line.
  SourcePosition getPosition(Location loc) const;

  /// The latest text that was added, unless that was only imported.
  StringRef inputName = "toyc";

private:
  llvm::SourceMgr buffers;
  std::vector<int64_t> firstLines;
  std::vector<std::pair<std::string, std::string>> outputs;
  llvm::StringSet<> otherFiles;
  DenseMap<const char *, SourcePosition> redirections;
};

} // namespace toy
