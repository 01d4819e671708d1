// Writes beside the destination, then renames: the rename either happens whole or not at all. Where
// a rename cannot serve, this reserves the space and writes in place, while signals wait.
#include "common/runtime/Files.h"

#include "common/runtime/Error.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <linux/limits.h>
#include <map>
#include <poll.h>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace toy::runtime {

namespace fs = std::filesystem;

[[noreturn]] static void throwError(int error) {
  throw std::system_error(error, std::generic_category());
}

/// For the result of a system call.
template <typename Result> static Result check(Result result) {
  if (result < 0)
    throwError(errno);
  return result;
}

void failToWrite(const std::string &path, std::error_code error) {
  fail("cannot write '" + path + "': " + error.message());
}

Descriptor::Descriptor(int number) : number(check(number)) {}
Descriptor::~Descriptor() { close(number); }

void Descriptor::write(std::string_view &bytes) const {
  while (!bytes.empty()) {
    ssize_t count = ::write(number, bytes.data(), bytes.size());
    if (pollfd full{number, POLLOUT}; count < 0 && (errno == EAGAIN || errno == EINTR))
      poll(&full, 1, -1);
    else
      bytes.remove_prefix(check(count));
    noteProgress();
  }
}

void Descriptor::copyContentsTo(const Descriptor &other) const {
  std::string buffer(size_t(1) << 16, '\0');
  for (off_t done = 0;;) {
    size_t count = check(pread(number, buffer.data(), buffer.size(), done));
    if (count == 0)
      return;
    std::string_view bytes(buffer.data(), count);
    other.write(bytes);
    done += off_t(count);
  }
}

//===--- Where a path leads ---===//

static fs::path getFolder(const fs::path &path) { return fs::path(path).replace_filename("."); }

/// /dev/stdout and /dev/fd/1 lead to a link in such a folder. It stands for a file that is open
/// already, perhaps by `>> log`, and opening it afresh would erase that.
static bool namesOpenFile(const fs::path &path) {
  std::error_code ignored;
  fs::path folder = fs::canonical(getFolder(path), ignored);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd" &&
         fs::is_symlink(path, ignored);
}

Destination::Destination(std::string name) : path(std::move(name)) {
  constexpr int MaxLinks = 40;
  std::error_code error;
  for (int links = 0; links < MaxLinks && fs::is_symlink(path, error) && !namesOpenFile(path);
       ++links)
    path = fs::path(path).parent_path() / fs::read_symlink(path, error);
  fs::file_type type = fs::symlink_status(path, error).type();
  if (type == fs::file_type::not_found)
    kind = NewFile;
  else
    kind = type == fs::file_type::regular ? OldFile : Stream;
}

int Destination::open() const {
  if (std::error_code ignored;
      namesOpenFile(path) && fs::equivalent(getFolder(path), "/proc/self/fd", ignored))
    return fcntl(std::stoi(fs::path(path).filename()), F_DUPFD_CLOEXEC, 0);
  return ::open(path.c_str(),
                O_WRONLY | O_CLOEXEC | (kind == NewFile ? O_CREAT | O_EXCL : O_APPEND), 0666);
}

bool isSameFile(const std::string &first, const std::string &second) {
  std::error_code ignored;
  if (fs::exists(second, ignored))
    return fs::is_regular_file(second, ignored) && fs::equivalent(first, second, ignored);
  fs::path one = Destination(first).path;
  fs::path other = Destination(second).path;
  return one.filename() == other.filename() &&
         fs::equivalent(getFolder(one), getFolder(other), ignored);
}

void checkWritable(const std::string &path) {
  Destination destination(path);
  if (std::error_code ignored; fs::is_directory(path, ignored))
    failToWrite(path, std::make_error_code(std::errc::is_a_directory));
  fs::path existing = destination.path;
  if (destination.kind == Destination::NewFile)
    existing = getFolder(existing);
  if (!namesOpenFile(existing) && access(existing.c_str(), W_OK) != 0)
    failToWrite(path, {errno, std::generic_category()});
}

//===--- Replacing a file ---===//

/// Only a failing disk can stop this half way.
static void writeInPlace(const std::string &path, off_t size,
                         const std::function<void(const Descriptor &)> &writeContents) {
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && rlim_t(size) > limit.rlim_cur)
    throwError(EFBIG);
  // On some file systems, reserving space has to read.
  int mode = access(path.c_str(), R_OK) == 0 ? O_RDWR : O_WRONLY;
  Descriptor file(open(path.c_str(), mode | O_CREAT | O_CLOEXEC, 0666));
  auto hold = holdSignals();
  off_t oldSize = fs::file_size(path);
  if (int error = size > 0 ? posix_fallocate(file.number, 0, size) : 0) {
    check(ftruncate(file.number, oldSize));
    throwError(error);
  }
  writeContents(file);
  check(ftruncate(file.number, size));
  check(fsync(file.number));
}

Draft::Draft(const std::string &folder, mode_t mode) {
  auto hold = holdSignals();
  std::random_device random;
  std::string name;
  int number = -1;
  do {
    name = fs::path(folder) / (".toy-" + std::to_string(random()) + ".partial");
    number = open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (number < 0 && errno == EEXIST);
  file = std::make_unique<Descriptor>(check(number));
  path = name;
}

Draft::~Draft() { remove(); }

void Draft::remove() const {
  if (!isKept && !path.empty())
    unlink(path.c_str());
}

/// An access control list is one of these.
static std::map<std::string, std::string> readExtendedAttributes(const std::string &path) {
  std::map<std::string, std::string> attributes;
  std::string names(XATTR_LIST_MAX, '\0');
  ssize_t size = listxattr(path.c_str(), names.data(), names.size());
  for (ssize_t start = 0; start < size; start = ssize_t(names.find('\0', start)) + 1) {
    std::string &value = attributes[&names[start]];
    value.resize(XATTR_SIZE_MAX);
    value.resize(
        std::max<ssize_t>(0, getxattr(path.c_str(), &names[start], value.data(), value.size())));
  }
  return attributes;
}

bool Draft::tryToResemble(const std::string &old) const {
  struct stat status{};
  return stat(old.c_str(), &status) == 0 && status.st_nlink == 1 &&
         fchown(file->number, status.st_uid, status.st_gid) == 0 &&
         readExtendedAttributes(path) == readExtendedAttributes(old) &&
         fchmod(file->number, status.st_mode & ALLPERMS) == 0;
}

void Draft::replace(const Destination &destination) {
  bool isOld = destination.kind == Destination::OldFile;
  if (!isOld || tryToResemble(destination.path)) {
    // Otherwise a power cut could leave the new name with no contents, and the old ones gone.
    if (isOld)
      check(fsync(file->number));
    // This fails on a file that is mounted there, as a container's often is.
    if (auto hold = holdSignals(); rename(path.c_str(), destination.path.c_str()) == 0)
      return keep();
  }
  writeInPlace(destination.path, off_t(fs::file_size(path)),
               [&](const Descriptor &old) { file->copyContentsTo(old); });
}

std::unique_ptr<Draft> createDraftBeside(const Destination &destination) {
  bool isOld = destination.kind == Destination::OldFile;
  if (isOld)
    check(access(destination.path.c_str(), W_OK));
  try {
    return std::make_unique<Draft>(getFolder(destination.path), isOld ? 0600 : 0666);
  } catch (const std::system_error &) {
    if (!isOld)
      throw;
    return nullptr;
  }
}

void writeWholeFile(const std::string &path, std::initializer_list<std::string_view> pieces) try {
  auto writePieces = [&](const Descriptor &file) {
    for (std::string_view piece : pieces)
      file.write(piece);
  };
  Destination destination(path);
  if (destination.kind == Destination::Stream)
    return writePieces(Descriptor(destination.open()));
  if (std::unique_ptr<Draft> draft = createDraftBeside(destination)) {
    writePieces(*draft->file);
    return draft->replace(destination);
  }
  off_t size = 0;
  for (std::string_view piece : pieces)
    size += off_t(piece.size());
  writeInPlace(destination.path, size, writePieces);
} catch (const std::system_error &error) {
  failToWrite(path, error.code());
}

} // namespace toy::runtime
