// Writes files so that a failure never leaves a cut one in place of a good one.
#pragma once

#include "common/runtime/Process.h"

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <sys/types.h>
#include <system_error>

namespace toy::runtime {

/// Writes `pieces`, one after another, to `path`. Throws ProgramError.
void writeWholeFile(const std::string &path, std::initializer_list<std::string_view> pieces);

/// Throws the same error ahead of time, where it can be foreseen.
void checkWritable(const std::string &path);

/// Whether the two lead to one regular file, which need not exist yet.
bool isSameFile(const std::string &first, const std::string &second);

// The parts of writeWholeFile, for output that comes little by little. They throw
// std::system_error.

[[noreturn]] void failToWrite(const std::string &path, std::error_code error);

/// Owns an open file.
class Descriptor {
public:
  /// Takes the result of a system call.
  explicit Descriptor(int number);
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;
  ~Descriptor();

  /// Leaves in `bytes` what it could not write.
  void write(std::string_view &bytes) const;
  void copyContentsTo(const Descriptor &other) const;

  const int number;
};

/// Where a path leads, through any links.
struct Destination {
  explicit Destination(std::string name);
  /// Opens a stream to add to, or makes a new file.
  int open() const;

  std::string path;
  /// A stream is anything that cannot be replaced: a pipe, a device, or a name such as /dev/stdout.
  enum Kind : uint8_t { NewFile, OldFile, Stream } kind;
};

/// A file with a name that nothing else has, which holds new contents until they are whole. It is
/// removed unless it is used, even if a signal comes.
class Draft {
public:
  Draft(const std::string &folder, mode_t mode);
  ~Draft();

  /// Renames it if nobody could tell that from writing in place, and else writes in place.
  void replace(const Destination &destination);
  void keep() { isKept = true; }

  std::string path;
  std::unique_ptr<Descriptor> file;

private:
  bool tryToResemble(const std::string &old) const;
  void remove() const;

  bool isKept = false;
  OnSignal removal{[this] { remove(); }};
};

/// Null if the destination's folder takes no new file, but it can be written in place.
std::unique_ptr<Draft> createDraftBeside(const Destination &destination);

} // namespace toy::runtime
