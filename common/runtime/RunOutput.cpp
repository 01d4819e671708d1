// A system call for each line would be slow, so lines gather in a buffer. The program may then
// compute for an hour, so another thread writes whatever has waited for too long.
#include "common/runtime/RunOutput.h"

#include "common/runtime/Error.h"

#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>
#include <utility>

namespace toy::runtime {

constexpr size_t BufferSize = size_t(1) << 16;
constexpr std::chrono::milliseconds MaxWait(50);

static int openStandardOutput() { return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0); }

RunOutput::~RunOutput() {
  rescue.reset();
  std::unique_lock lock(mutex);
  isOver = true;
  lock.unlock();
  hasChanged.notify_one();
  if (flusher.joinable())
    flusher.join();
}

void RunOutput::failWith(std::error_code cause) const {
  if (path.empty())
    fail("cannot write to standard output: " + cause.message());
  failToWrite(path, cause);
}

void RunOutput::open() try {
  Destination destination(path);
  if (path.empty() || destination.kind != Destination::OldFile) {
    ownFile =
        std::make_unique<Descriptor>(path.empty() ? openStandardOutput() : destination.open());
  } else {
    draft = createDraftBeside(destination);
    if (!draft)
      draft = std::make_unique<Draft>(std::filesystem::temp_directory_path(), 0600);
  }
  file = draft ? draft->file.get() : ownFile.get();
  isUnbuffered = isatty(file->number);
  rescue.emplace([this] { std::fputs(abandon().c_str(), stderr); });
} catch (const std::system_error &failure) {
  failWith(failure.code());
}

void RunOutput::write(std::string_view text) {
  stopIfSignalled();
  if (!file)
    open();
  std::scoped_lock lock(mutex);
  if (pending.empty())
    hasChanged.notify_one();
  pending += text;
  try {
    if (!isUnbuffered && !flusher.joinable())
      flusher = std::thread(&RunOutput::flushNowAndThen, this);
  } catch (const std::system_error &) {
    isUnbuffered = true; // The system allows no more threads, so nothing may wait.
  }
  if (isUnbuffered || pending.size() >= BufferSize)
    writePending();
  if (error)
    failWith(error);
}

void RunOutput::writePending() {
  std::string_view rest = pending;
  try {
    if (!error && !rest.empty())
      file->write(rest);
  } catch (const std::system_error &failure) {
    error = failure.code();
  }
  pending.erase(0, pending.size() - rest.size());
}

void RunOutput::flushNowAndThen() {
  std::unique_lock lock(mutex);
  while (!isOver) {
    hasChanged.wait(lock, [&] { return isOver || (!pending.empty() && !error); });
    if (!hasChanged.wait_for(lock, MaxWait, [&] { return isOver; }))
      writePending();
  }
}

void RunOutput::flush() {
  std::scoped_lock lock(mutex);
  writePending();
  if (error)
    failWith(error);
}

void RunOutput::finish() try {
  flush();
  auto hold = holdSignals();
  if (draft)
    draft->replace(Destination(path));
  rescue.reset();
} catch (const std::system_error &failure) {
  failWith(failure.code());
}

std::string RunOutput::abandon() {
  std::scoped_lock lock(mutex);
  writePending();
  if (std::exchange(isOver, true) || path.empty() || (!draft && pending.empty()))
    return "";
  return formatMessage({.file = path}, "note", moveToStandardOutput());
}

/// Moves what has not reached its place: the draft, and whatever could not be written.
std::string RunOutput::moveToStandardOutput() {
  try {
    Descriptor standardOutput(openStandardOutput());
    if (draft)
      draft->file->copyContentsTo(standardOutput);
    std::string_view rest = pending;
    standardOutput.write(rest);
    return draft ? "left as it was; the output so far went to standard output"
                 : "the output that it had no room for went to standard output";
  } catch (const std::system_error &) {
    if (!draft)
      return "the end of the output could not be written";
    draft->keep();
    return "left as it was; the output so far is in '" + draft->path + "'";
  }
}

} // namespace toy::runtime
