// Loads source text, and turns locations into lines and columns.
#include "common/Source.h"

#include "common/runtime/Files.h"
#include "common/runtime/Limits.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

namespace toy {

constexpr size_t MaxSourceBytes = size_t(64) << 20;

std::vector<Location> getTrail(Location loc) {
  std::vector<Location> trail = {loc};
  for (const InlinedCall *call = loc.inlinedCalls; call; call = call->inner)
    trail.push_back(Location::getFromPointer(call->place));
  std::reverse(trail.begin() + 1, trail.end());
  return trail;
}

void checkSourceSize(StringRef text, const Twine &what) {
  if (text.size() > MaxSourceBytes)
    fail((what + " is larger than the limit of 64 MiB of source").str());
}

size_t getTokenLimit() {
  constexpr size_t BytesForEach = 8000;
  static const size_t Limit = std::max<size_t>(500'000, runtime::getMemoryLimit() / BytesForEach);
  return Limit;
}

std::string describeTokenLimit() {
  return "the program is too long to compile in this much memory: the limit is " +
         std::to_string(getTokenLimit()) + " tokens";
}

/// Stops just past the limit, since a pipe or a device may never end.
static llvm::Error readUpToLimit(llvm::sys::fs::file_t file, std::string &text) {
  std::vector<char> chunk(size_t(1) << 16);
  while (text.size() <= MaxSourceBytes) {
    llvm::Expected<size_t> count = llvm::sys::fs::readNativeFile(file, chunk);
    if (!count)
      return count.takeError();
    if (*count == 0)
      break;
    text.append(chunk.data(), *count);
  }
  return llvm::Error::success();
}

static llvm::Error readPath(StringRef path, std::string &text) {
  if (path == "-")
    return readUpToLimit(llvm::sys::fs::getStdinHandle(), text);
  llvm::Expected<llvm::sys::fs::file_t> file = llvm::sys::fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  llvm::Error error = readUpToLimit(*file, text);
  return llvm::joinErrors(std::move(error),
                          llvm::errorCodeToError(llvm::sys::fs::closeFile(*file)));
}

StringRef SourceManager::addFile(StringRef path) {
  std::string name = path == "-" ? "<stdin>" : path.str();
  for (const auto &[option, output] : outputs)
    if (path != "-" && runtime::isSameFile(name, output)) {
      hasMetOutput = true;
      fail((Twine(option) + " would overwrite the input, '" + name + "'").str());
    }
  std::string text;
  if (llvm::Error error = readPath(path, text))
    fail("cannot read '" + name + "': " + llvm::toString(std::move(error)));
  checkSourceSize(text, "'" + name + "'");
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    fail("'" + name + "' is saved as UTF-16; save it as UTF-8");
  StringRef source = addText(name, text);
  // Without its mark, UTF-16 shows in the NUL that goes with each ASCII character.
  if (size_t nul = source.take_front(2).find('\0');
      nul != StringRef::npos && source.substr(nul + 2).starts_with('\0'))
    throw LocatedError(Location::getFromPointer(source.begin() + nul),
                       "byte 0x00 is a NUL; if the file is UTF-16, save it as UTF-8");
  return source;
}

StringRef SourceManager::addText(StringRef name, StringRef text, int64_t firstLine) {
  text.consume_front("\xEF\xBB\xBF");
  unsigned id = buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, name), {});
  firstLines.push_back(firstLine);
  inputName = buffers.getMemoryBuffer(id)->getBufferIdentifier();
  return buffers.getMemoryBuffer(id)->getBuffer();
}

std::vector<SourceManager::File> SourceManager::getFiles() const {
  std::vector<File> files;
  for (unsigned id = 1; id <= buffers.getNumBuffers(); ++id)
    files.push_back({buffers.getMemoryBuffer(id)->getBufferIdentifier(),
                     buffers.getMemoryBuffer(id)->getBuffer()});
  return files;
}

void SourceManager::borrow(File file) {
  buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(file.text, file.name), {});
  firstLines.push_back(1);
}

void SourceManager::redirect(Location loc, StringRef file, int64_t line, int64_t column) {
  redirections[loc.getPointer()] = {
      .file = otherFiles.insert(file).first->getKey(), .line = line, .column = column};
}

SourcePosition SourceManager::getPosition(Location loc) const {
  if (auto stated = redirections.find(loc.getPointer()); stated != redirections.end())
    return stated->second;
  unsigned id = loc.isValid() ? buffers.FindBufferContainingLoc(loc) : 0;
  if (id == 0)
    return {.file = inputName};

  // Both ends of the line come from SourceMgr's table: searching would be slow on a long line.
  const auto &file = buffers.getBufferInfo(id);
  unsigned line = file.getLineNumber(loc.getPointer());
  const char *begin = file.getPointerForLineNumber(line);
  const char *next = file.getPointerForLineNumber(line + 1);
  StringRef text(begin, (next ? next : file.Buffer->getBufferEnd()) - begin);
  return {.file = file.Buffer->getBufferIdentifier(),
          .lineText = text.rtrim("\r\n"),
          .line = firstLines[id - 1] + line - 1,
          .column = loc.getPointer() - begin + 1};
}

} // namespace toy
