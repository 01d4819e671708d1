// Writes beside the destination, then renames: the rename either happens whole or not at all.
#include "common/runtime/Files.h"

#include "common/runtime/Error.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <unistd.h>

namespace toy::runtime {

namespace fs = std::filesystem;

static std::error_code getLastError() { return {errno, std::generic_category()}; }

static std::error_code writePieces(const fs::path &path,
                                   std::initializer_list<std::string_view> pieces) {
  std::FILE *file = std::fopen(path.c_str(), "wb");
  if (!file)
    return getLastError();
  std::error_code error;
  for (std::string_view piece : pieces)
    if (!error && std::fwrite(piece.data(), 1, piece.size(), file) != piece.size())
      error = getLastError();
  if (std::fclose(file) != 0 && !error)
    error = getLastError();
  return error;
}

static std::error_code replaceFile(const fs::path &path,
                                   std::initializer_list<std::string_view> pieces) {
  std::error_code ignored;
  fs::file_status old = fs::status(path, ignored);
  // A device, a pipe or a link to nothing yet is not to be replaced, only written to.
  if (fs::exists(old) ? !fs::is_regular_file(old) : fs::is_symlink(path, ignored))
    return writePieces(path, pieces);
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0)
    return getLastError();

  fs::path target = fs::exists(old) ? fs::canonical(path, ignored) : path;
  fs::path temporary = target.parent_path() / (".toy-" + std::to_string(getpid()) + ".partial");
  std::error_code error = writePieces(temporary, pieces);
  if (!error && fs::exists(old))
    fs::permissions(temporary, old.permissions(), error);
  if (!error)
    fs::rename(temporary, target, error);
  if (error)
    fs::remove(temporary, ignored);
  return error;
}

[[noreturn]] static void failToWrite(const std::string &path, std::error_code error) {
  fail("cannot write '" + path + "': " + error.message());
}

void checkWritable(const std::string &path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    failToWrite(path, std::make_error_code(std::errc::is_a_directory));
  fs::path existing =
      fs::exists(path, ignored) ? fs::path(path) : fs::path(path).replace_filename(".");
  if (access(existing.c_str(), W_OK) != 0)
    failToWrite(path, getLastError());
}

void writeWholeFile(const std::string &path, std::initializer_list<std::string_view> pieces) {
  if (std::error_code error = replaceFile(path, pieces))
    failToWrite(path, error);
}

} // namespace toy::runtime
