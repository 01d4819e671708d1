// The diff that the explorer keeps of each pass and each rewrite.
#include "common/tools/Diff.h"

#include "test/unit/Catch.h"

#include <random>

namespace toy::explore {

static Listing applyDiff(Listing lines, const Diff &diff) {
  for (const Edit &edit : llvm::reverse(diff)) {
    auto start = lines.begin() + edit.start;
    lines.insert(lines.erase(start, start + edit.removed), edit.added.begin(), edit.added.end());
  }
  return lines;
}

TEST_CASE("A line that moves leaves the others alone", "[diff]") {
  Diff diff = computeDiff({1, 2, 3, 4, 5}, {2, 3, 4, 1, 5});
  REQUIRE(diff.size() == 2);
  CHECK((diff[0].start == 0 && diff[0].removed == 1 && diff[0].added.empty()));
  CHECK((diff[1].start == 4 && diff[1].removed == 0 && diff[1].added == Listing{1}));
}

TEST_CASE("A diff turns the old listing into the new one", "[diff]") {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test should repeat.
  auto makeListing = [&] {
    Listing lines(random() % 12);
    std::ranges::generate(lines, [&] { return random() % 10; });
    return lines;
  };
  for (int trial = 0; trial < 2000; ++trial) {
    Listing before = makeListing();
    Listing after = makeListing();
    REQUIRE(applyDiff(before, computeDiff(before, after)) == after);
    REQUIRE(computeDiff(before, before).empty());
  }
}

} // namespace toy::explore
