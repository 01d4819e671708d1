// Times type look-up and cloning on Toy's IR and on MLIR, in turns, and prints the best of each.
#include "test/bench/ir/Workloads.h"

#include <algorithm>
#include <cstdio>
#include <limits>
#include <optional>
#include <thread>

using namespace toy::bench;

constexpr int Runs = 15;

static std::optional<Subject> findMLIR() {
#ifdef TOY_HAVE_MLIR
  return getMLIR();
#else
  return std::nullopt;
#endif
}

static void compare(const char *name, double (*Subject::*time)()) {
  std::optional<Subject> mlir = findMLIR();
  double ours = std::numeric_limits<double>::infinity();
  double theirs = ours;
  for (int run = 0; run < Runs; ++run) {
    ours = std::min(ours, (getToy().*time)());
    if (mlir)
      theirs = std::min(theirs, (*mlir.*time)());
  }
  std::printf("%-28s %8.1f", name, ours);
  if (mlir)
    std::printf(" %8.1f %8.2fx", theirs, theirs / ours);
  std::printf("\n");
}

int main() try {
  // The C library's locks take a short cut until a process has started its first thread.
  std::thread([] {}).join();

  std::printf("%-28s %8s%s\n", "ns of CPU time", "Toy", findMLIR() ? "     MLIR  speed-up" : "");
  compare("type look-up, hit", &Subject::timeHit);
  compare("type look-up, miss", &Subject::timeMiss);
  compare("clone 100,000 ops, per op", &Subject::timeClone);
  std::printf("Best of %d runs.%s\n", Runs,
              findMLIR() ? "" : " MLIR was skipped: install libmlir-22-dev, and configure again.");
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
