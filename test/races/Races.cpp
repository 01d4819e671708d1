// Works the thread pool, the allocator, printing and the uniquer from many threads at once, for
// ThreadSanitizer to watch. With an argument it races on purpose, to show that the watch is real.
#include "ch2/ir/StorageUniquer.h"
#include "common/runtime/Allocator.h"
#include "common/runtime/Error.h"
#include "common/runtime/Print.h"
#include "common/runtime/Threads.h"
#include "test/unit/Uniquers.h"

#include <future>
#include <numeric>
#include <thread>

using namespace toy;

namespace {

/// It owns memory, so the uniquer has to list it, and it makes another from its constructor.
struct Chain : BaseStorage {
  static constexpr StringLiteral Name = "Chain";
  using Key = std::pair<StorageUniquer *, int64_t>;
  Chain(Arena &, const Key &key) : length(key.second) {
    if (length % 8 != 0)
      marks.push_back(key.first->get<Chain>({key.first, length - 1})->length);
  }
  static llvm::hash_code hash(const Key &key) { return llvm::hash_value(key.second); }
  bool matches(const Key &key) const { return key.second == length; }

  int64_t length;
  std::vector<int64_t> marks;
};

template <typename Body> void inParallel(int64_t count, Body body) {
  auto task = [](void *context, int64_t index) {
    std::this_thread::yield(); // Gives the other threads a turn, even on one core.
    (*static_cast<Body *>(context))(index);
  };
  runtime::parallelFor(task, &body, count);
}

/// Each loop reads what other threads wrote in the one before. Some come after the workers sleep.
bool passesValuesBetweenLoops() {
  constexpr int64_t Size = 16;
  constexpr int64_t Loops = 60;
  std::vector<int64_t> from(Size);
  std::vector<int64_t> to(Size);
  for (int64_t loop = 0; loop < Loops; ++loop) {
    inParallel(Size, [&](int64_t i) { to[i] = from[Size - 1 - i] + 1; });
    std::swap(from, to);
    if (loop % 10 == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return std::reduce(from.begin(), from.end()) == Size * Loops;
}

bool passesAnErrorOn() {
  try {
    inParallel(32, [](int64_t i) { inParallel(2, [=](int64_t) { fail(std::to_string(i)); }); });
  } catch (const ProgramError &error) {
    return std::stoi(error.what()) < 32;
  }
  return false;
}

/// Each caller's buffers go on its own ledger, whichever thread allocates them.
bool servesTwoCallers() {
  auto call = [threads = runtime::currentCall.threadCount](size_t count) {
    runtime::currentCall.threadCount = threads;
    runtime::Ledger ledger;
    for (int loop = 0; loop < 20; ++loop)
      inParallel(int64_t(count), [](int64_t) { runtime::allocateBuffer(8); });
    return ledger.size() == 20 * count;
  };
  std::future<bool> other = std::async(std::launch::async, call, 5);
  return call(7) && other.get();
}

bool allocatesAndPrints() {
  runtime::Ledger ledger;
  std::string text;
  runtime::ScopedOutput output([&](std::string_view line) { text += line; });
  inParallel(50, [](int64_t i) {
    auto *buffer = static_cast<double *>(runtime::allocateBuffer(8 * (i % 3 + 1)));
    *buffer = 1;
    runtime::printTensor(buffer, {});
    runtime::endPrint();
    runtime::freeBuffer(buffer);
  });
  return llvm::count(text, '\n') == 50 && ledger.size() == 0;
}

bool uniques() {
  constexpr int64_t Keys = 100;
  StorageUniquer uniquer;
  inParallel(8, [&](int64_t task) {
    for (int64_t i = 0; i < Keys; ++i) {
      auto *chain = uniquer.get<Chain>({&uniquer, (i * 7 + task * 13) % Keys});
      uniquer.mutate([&] { chain->marks.push_back(task); });
    }
  });
  return countPendingDestructors(uniquer) == Keys;
}

void race() {
  int64_t count = 0;
  std::jthread first([&] { ++count; });
  std::jthread second([&] { ++count; });
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test, as it should.
int main(int argc, char **) {
  if (argc > 1)
    race();
  for (unsigned threads : {2, 4, 7}) {
    runtime::currentCall.threadCount = threads;
    if (!passesValuesBetweenLoops() || !passesAnErrorOn() || !allocatesAndPrints() ||
        !servesTwoCallers() || !uniques())
      return 1;
  }
  return 0;
}
