// Reads the files that a program imports. All their definitions go into one list, and each
// remembers its origin, which decides what it can see.
#pragma once

#include "ch1/AST.h"
#include "common/Diagnostics.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <map>

namespace toy {

class Importer {
public:
  /// Adds to `program` the definitions of all that it imports, but for what has been read before.
  LogicalResult addImports(ast::File &program, SourceManager &sources, Diagnostics &diagnostics);

private:
  class Run;

  struct File {
    llvm::SmallString<0> path; // An absolute one.
    llvm::sys::TimePoint<> modified;
    const ast::Origin *origin = nullptr; // Null for the program's own file.
  };

  /// Gives the file's entry, and whether that is new.
  std::pair<File &, bool> lookUp(StringRef path, const llvm::sys::fs::file_status &status);

  // A file is known by what it is, and not by the path that led to it.
  std::map<llvm::sys::fs::UniqueID, File> files;
  const ast::Origin *library = nullptr;
  std::vector<std::shared_ptr<ast::Origin>> origins; // Definitions point to these.
};

/// Whether code from `user` can see a definition from `origin`.
bool isVisible(const ast::Origin *origin, const ast::Origin *user);

inline bool isLibrary(const ast::Origin *origin) { return origin && origin->isLibrary; }

/// The text of std.toy.
StringRef getLibraryText();

} // namespace toy
