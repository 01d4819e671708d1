// Writes the file in libedit's format. libedit itself can only replace it by one session's inputs.
#include "ch6/repl/Terminal.h"
#include "common/runtime/Files.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>

namespace toy {

constexpr StringLiteral Heading = "_HiStOrY_V2_\n";

std::string findHistoryPath() {
  llvm::SmallString<128> home;
  return llvm::sys::path::home_directory(home) ? (home + "/.toy_history").str() : "";
}

/// One line, with spaces, line breaks and backslashes as octal escapes.
static std::string encode(StringRef input) {
  std::string line;
  llvm::raw_string_ostream os(line);
  for (uint8_t c : input)
    if (c <= ' ' || c == '\\')
      os << llvm::format("\\%03o", c);
    else
      os << char(c);
  return line + "\n";
}

void addToHistoryFile(const std::string &path, StringRef input) try {
  // The file is about to be replaced, so the lock is on its folder.
  runtime::Descriptor folder(open(llvm::sys::path::parent_path(path).str().c_str(), O_CLOEXEC));
  flock(folder.number, LOCK_EX);
  runtime::Descriptor file(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  auto contents = llvm::MemoryBuffer::getOpenFile(file.number, path, /*FileSize=*/-1,
                                                  /*RequiresNullTerminator=*/false,
                                                  /*IsVolatile=*/true);
  if (!contents)
    return;
  StringRef old = (*contents)->getBuffer();
  old.consume_front(Heading);
  for (size_t lines = old.count('\n'); lines >= HistoryLength; --lines)
    old = old.split('\n').second;
  runtime::writeWholeFile(path, {Heading, old, encode(input)});
} catch (const std::runtime_error &) {
  return; // A home that cannot be written to is no reason to refuse an input.
}

} // namespace toy
