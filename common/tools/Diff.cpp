// Patience diff: lines that occur once on each side are paired, the longest run of pairs that are
// in order stays, and the gaps between those are treated in the same way.
#include "common/tools/Diff.h"

namespace toy::explore {

/// A line's position before, and after.
using Match = std::pair<size_t, size_t>;

/// In the order of `before`.
static std::vector<Match> matchUniqueLines(ArrayRef<LineId> before, ArrayRef<LineId> after) {
  struct Occurrences {
    unsigned before = 0;
    unsigned after = 0;
    size_t positionAfter = 0;
  };
  DenseMap<LineId, Occurrences> lines;
  for (LineId line : before)
    ++lines[line].before;
  for (auto [i, line] : llvm::enumerate(after)) {
    ++lines[line].after;
    lines[line].positionAfter = i;
  }
  std::vector<Match> matches;
  for (auto [i, line] : llvm::enumerate(before))
    if (const Occurrences &found = lines[line]; found.before == 1 && found.after == 1)
      matches.emplace_back(i, found.positionAfter);
  return matches;
}

/// The longest subsequence that is in the order of `after` too.
static std::vector<Match> keepLongestRun(ArrayRef<Match> matches) {
  std::vector<size_t> ends; // For each length, the match that ends the best run so far.
  std::vector<size_t> previous(matches.size());
  for (size_t i = 0; i < matches.size(); ++i) {
    auto end = llvm::partition_point(
        ends, [&](size_t j) { return matches[j].second < matches[i].second; });
    previous[i] = end == ends.begin() ? i : *std::prev(end);
    if (end == ends.end())
      ends.push_back(i);
    else
      *end = i;
  }
  std::vector<Match> run(ends.size());
  size_t last = ends.empty() ? 0 : ends.back();
  for (Match &match : llvm::reverse(run))
    match = matches[std::exchange(last, previous[last])];
  return run;
}

static void addEdits(ArrayRef<LineId> before, ArrayRef<LineId> after, size_t start, Diff &diff) {
  size_t prefix = std::ranges::mismatch(before, after).in1 - before.begin();
  before = before.drop_front(prefix);
  after = after.drop_front(prefix);
  start += prefix;
  auto backwards = llvm::reverse(before);
  size_t suffix = std::ranges::mismatch(backwards, llvm::reverse(after)).in1 - backwards.begin();
  before = before.drop_back(suffix);
  after = after.drop_back(suffix);

  std::vector<Match> kept = keepLongestRun(matchUniqueLines(before, after));
  if (kept.empty()) {
    if (!before.empty() || !after.empty())
      diff.push_back({start, before.size(), after.vec()});
    return;
  }
  kept.emplace_back(before.size(), after.size());
  Match from(0, 0);
  for (auto [i, j] : kept) {
    if (from != Match(i, j))
      addEdits(before.slice(from.first, i - from.first), after.slice(from.second, j - from.second),
               start + from.first, diff);
    from = {i + 1, j + 1};
  }
}

Diff computeDiff(ArrayRef<LineId> before, ArrayRef<LineId> after) {
  Diff diff;
  addEdits(before, after, 0, diff);
  return diff;
}

} // namespace toy::explore
