// Reads the files that a program imports. All their definitions go into one list, and each
// remembers its origin, which decides what it can see.
#pragma once

#include "ch1/AST.h"
#include "common/Diagnostics.h"

#include "llvm/Support/FileSystem/UniqueID.h"

#include <map>

namespace toy {

class Importer {
public:
  /// Tells it of the program's own file, which an imported one may import in turn.
  void setProgram(StringRef path);

  /// Adds to `program` the definitions of all that it imports, but for what has been read before.
  LogicalResult addImports(ast::File &program, SourceManager &sources, Diagnostics &diagnostics);

private:
  class Run;

  // A file is known by what it is, and not by the path that led to it.
  std::map<llvm::sys::fs::UniqueID, std::shared_ptr<ast::Origin>> files;
  std::shared_ptr<ast::Origin> library;
};

/// Whether code from `user` can see a definition from `origin`.
bool isVisible(const ast::Origin *origin, const ast::Origin *user);

inline bool isLibrary(const ast::Origin *origin) { return origin && origin->isLibrary; }

/// The text of std.toy.
StringRef getLibraryText();

} // namespace toy
