// Finds, reads and parses each imported file once, and carries the standard library.
#include "ch2/frontend/Imports.h"

#include "ch1/Parser.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

namespace toy {

// The assembler copies the file into the compiler.
asm(".pushsection .rodata\nLibraryText: .incbin \"" TOY_LIBRARY_FILE "\"\n.byte 0\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char LibraryText[];

StringRef getLibraryText() { return LibraryText; }

/// The program's own file has imported all the others, so it sees them all.
bool isVisible(const ast::Origin *origin, const ast::Origin *user) {
  return !user || user->reached.contains(origin) || user->reached.contains(nullptr);
}

class Importer::Run {
public:
  /// Gives the origins of the files that `file` names.
  std::vector<const ast::Origin *> readImportsOf(const ast::File &file);

  Importer &importer;
  SourceManager &sources;
  Diagnostics &diagnostics;
  ast::File definitions;
  std::vector<ast::Origin *> origins;

private:
  const ast::Origin *read(const ast::Import &import);
  void parse(StringRef text, ast::Origin &origin);
  ast::Origin &addOrigin(ast::Origin origin) {
    return *importer.origins.emplace_back(std::make_shared<ast::Origin>(std::move(origin)));
  }
};

std::vector<const ast::Origin *> Importer::Run::readImportsOf(const ast::File &file) {
  std::vector<const ast::Origin *> imported;
  for (const ast::Import &import : file.imports) {
    try {
      imported.push_back(read(import));
    } catch (const LocatedError &error) {
      diagnostics.error(error.loc, error.what());
    } catch (const ProgramError &error) {
      diagnostics.error(import.loc, error.what());
    }
  }
  return imported;
}

/// Of the file itself, if `path` is a link. So it does not matter which way led to the file.
static llvm::SmallString<128> getFolder(StringRef path) {
  llvm::SmallString<128> folder = path;
  if (llvm::sys::fs::is_symlink_file(path))
    std::ignore = llvm::sys::fs::real_path(path, folder);
  return llvm::sys::path::parent_path(folder);
}

const ast::Origin *Importer::Run::read(const ast::Import &import) {
  constexpr StringLiteral LibraryName = "std.toy";
  if (import.path.empty() || StringRef(import.path).contains('\0'))
    fail("an import needs the name of a file");
  llvm::SmallString<128> path;
  if (llvm::sys::path::is_relative(import.path))
    path = getFolder(sources.getPosition(import.loc).file);
  llvm::sys::path::append(path, import.path == "-" ? "./-" : import.path);

  llvm::sys::fs::file_status status;
  std::error_code error = llvm::sys::fs::status(path, status);
  if (error == std::errc::no_such_file_or_directory && import.path == LibraryName) {
    if (!importer.library) {
      ast::Origin &origin = addOrigin({.isLibrary = true});
      importer.library = &origin;
      parse(sources.addText(LibraryName, getLibraryText()), origin);
    }
    return importer.library;
  }
  if (error)
    fail(("cannot read '" + path + "': " + error.message()).str());
  auto [file, isNew] = importer.lookUp(path, status);
  if (isNew) {
    StringRef text = sources.addFile(path);
    if (text.contains('\0'))
      fail(("cannot import '" + path + "': it is not text").str());
    ast::Origin &origin = addOrigin({});
    file.origin = &origin;
    parse(text, origin);
  }
  return file.origin;
}

static void append(const ast::File &from, ast::File &to) {
  llvm::append_range(to.functions, from.functions);
  llvm::append_range(to.structs, from.structs);
  llvm::append_range(to.constants, from.constants);
}

void Importer::Run::parse(StringRef text, ast::Origin &origin) {
  ast::File file = Parser(text, diagnostics, &origin).parseFile();
  origin.reached.insert(&origin);
  origin.reached.insert_range(readImportsOf(file));
  llvm::erase_if(file.functions, [](const auto &function) { return function->name == "main"; });
  append(file, definitions);
  origins.push_back(&origin);
}

/// The ID of a deleted file may pass to a new one, which has neither its path nor its time.
std::pair<Importer::File &, bool> Importer::lookUp(StringRef path,
                                                   const llvm::sys::fs::file_status &status) {
  File &file = files[status.getUniqueID()];
  bool isNew = !llvm::sys::fs::equivalent(file.path, path) &&
               (file.path.empty() || file.modified != status.getLastModificationTime());
  if (isNew) {
    file = {path, status.getLastModificationTime()};
    std::ignore = llvm::sys::fs::make_absolute(file.path);
  }
  return {file, isNew};
}

LogicalResult Importer::addImports(ast::File &program, SourceManager &sources,
                                   Diagnostics &diagnostics) {
  llvm::SaveAndRestore input(sources.inputName);
  // An imported file may import the program's own in turn.
  if (!program.imports.empty()) {
    StringRef path = sources.getPosition(program.imports.front().loc).file;
    if (llvm::sys::fs::file_status status; !llvm::sys::fs::status(path, status))
      lookUp(path, status);
  }
  Run run{*this, sources, diagnostics};
  run.readImportsOf(program);
  for (ast::Origin *origin : run.origins)
    for (size_t i = 0; i < origin->reached.size(); ++i)
      if (const ast::Origin *other = origin->reached[i]; other && other != origin)
        origin->reached.insert_range(other->reached);

  // Of two definitions that clash, the later one gets the error. Of two functions in the IR, the
  // earlier one keeps its name.
  append(program, run.definitions);
  program = std::move(run.definitions);
  std::ranges::stable_partition(program.functions,
                                [](const auto &function) { return !isLibrary(function->origin); });
  return diagnostics.getResult();
}

} // namespace toy
