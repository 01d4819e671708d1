// The run-time library: its allocator, its threads and its files.
#include "common/runtime/Allocator.h"
#include "common/runtime/Error.h"
#include "common/runtime/Files.h"
#include "common/runtime/Limits.h"
#include "common/runtime/Threads.h"
#include "test/unit/Allocations.h"
#include "test/unit/Catch.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <latch>
#include <sys/resource.h>
#include <thread>

namespace toy::runtime {

namespace fs = std::filesystem;

namespace {

struct FourThreads {
  FourThreads() { currentCall.threadCount = 4; }
  ~FourThreads() { currentCall.threadCount = 1; }

  template <typename Body> static void forEach(int64_t count, Body body) {
    parallelFor([](void *body, int64_t i) { (*static_cast<Body *>(body))(i); }, &body, count);
  }

  static bool runsEachOnce(int64_t count) {
    std::vector<std::atomic<int>> runs(count);
    forEach(count, [&](int64_t i) { ++runs[i]; });
    return std::ranges::all_of(runs, [](int times) { return times == 1; });
  }
};

/// A folder of its own, with one file in it.
struct OldFile {
  OldFile() {
    std::string pattern = fs::temp_directory_path() / "toy-unit-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder = pattern;
    path = folder / "file";
    std::ofstream(path) << "old";
  }
  ~OldFile() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  std::string read() const {
    std::ifstream file(path);
    return {std::istreambuf_iterator(file), {}};
  }
  ptrdiff_t countFiles() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder;
  fs::path path;
};

/// Makes writing fail part of the way through, as a full disk would.
class FileSizeLimit {
public:
  explicit FileSizeLimit(rlim_t bytes) : oldHandler(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &oldLimit);
    rlimit limit{bytes, oldLimit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &oldLimit);
    std::signal(SIGXFSZ, oldHandler);
  }

private:
  void (*oldHandler)(int);
  rlimit oldLimit{};
};

} // namespace

TEST_CASE("A freed buffer serves the next request of its size", "[runtime]") {
  Ledger ledger;
  for (size_t bytes : {size_t(8), size_t(1000), size_t(5) << 20}) {
    CAPTURE(bytes);
    void *first = allocateBuffer(bytes);
    CHECK(reinterpret_cast<uintptr_t>(first) % 64 == 0);
    std::memset(first, 1, bytes);
    freeBuffer(first);

    void *again = nullptr;
    CHECK(countAllocations([&] { again = allocateBuffer(bytes); }) == 0);
    CHECK(again == first);
    // Fresh pages that happened to get the same address would hold zeros.
    CHECK(static_cast<char *>(again)[bytes - 1] == 1);
    void *other = allocateBuffer(bytes);
    CHECK(other != again);
    freeBuffer(again);
    freeBuffer(other);
  }
  CHECK(ledger.size() == 0);
}

TEST_CASE("A ledger frees what is left on it, and not what it has handed over", "[runtime]") {
  constexpr size_t Bytes = 8008; // No other test leaves a spare of this size.
  void *left = nullptr;
  void *kept = nullptr;
  {
    Ledger ledger;
    left = allocateBuffer(Bytes);
    kept = allocateBuffer(Bytes);
    CHECK_THROWS_AS(allocateBuffer(getPhysicalMemory() + 1), ProgramError);
    ledger.handOver(kept);
    CHECK(ledger.size() == 1);
  }
  void *first = allocateBuffer(Bytes);
  void *second = allocateBuffer(Bytes);
  CHECK(first == left);
  CHECK(second != kept);
  for (void *buffer : {first, second, kept})
    freeBuffer(buffer);
}

TEST_CASE_METHOD(FourThreads, "The thread pool runs each task once", "[runtime]") {
  for (int round = 0; round < 20; ++round)
    for (int64_t count : {0, 1, 2, 3, 4, 5, 1001})
      CHECK(runsEachOnce(count));
}

TEST_CASE_METHOD(FourThreads, "A parallel loop may stand inside a task", "[runtime]") {
  std::atomic<int> whole = 0;
  forEach(10, [&](int64_t) { whole += runsEachOnce(10) ? 1 : 0; });
  CHECK(whole == 10);
}

TEST_CASE_METHOD(FourThreads, "The thread pool passes a worker's exception on", "[runtime]") {
  // No task ends before all four have begun, so three of them are on workers.
  std::latch begun(4);
  auto failOnWorkers = [&, caller = std::this_thread::get_id()](int64_t) {
    begun.arrive_and_wait();
    if (std::this_thread::get_id() != caller)
      fail("from a worker");
  };
  CHECK_THROWS_AS(forEach(4, failOnWorkers), ProgramError);
  CHECK(runsEachOnce(100));
}

TEST_CASE_METHOD(OldFile, "writeWholeFile replaces a file, and keeps its permissions",
                 "[runtime]") {
  constexpr fs::perms Private = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, Private);
  writeWholeFile(path, {"new ", "text"});
  CHECK(read() == "new text");
  CHECK(fs::status(path).permissions() == Private);
  CHECK(countFiles() == 1);
}

TEST_CASE_METHOD(OldFile, "writeWholeFile leaves the old file whole when it fails", "[runtime]") {
  auto writeTooMuch = [&](size_t bytes) {
    FileSizeLimit limit(100);
    writeWholeFile(path, {std::string(bytes, 'x')});
  };
  // The first fails only when its buffer is flushed, and the second while it is being written.
  for (size_t bytes : {200, 1'000'000}) {
    CHECK_THROWS_AS(writeTooMuch(bytes), ProgramError);
    CHECK(read() == "old");
    CHECK(countFiles() == 1);
  }
}

} // namespace toy::runtime
