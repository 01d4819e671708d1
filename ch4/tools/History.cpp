// Keeps every line that the listing has ever had, in order, and then plays the steps back.
#include "ch4/tools/History.h"

namespace toy::explore {

History::History(ArrayRef<LineId> initial) {
  for (LineId id : initial)
    lines.push_back({id, lines.size() + 1 < initial.size() ? lines.size() + 1 : Never, 0});
}

void History::insertAfter(Entry before, ArrayRef<LineId> added) {
  for (LineId id : added) {
    lines.push_back({id, lines[before].next, steps + 1});
    before = lines[before].next = lines.size() - 1;
  }
}

void History::remove(Entry first, Entry last) {
  for (Entry entry = first; entry != lines[last].next; entry = lines[entry].next)
    lines[entry].removedIn = std::min(lines[entry].removedIn, steps + 1);
}

Listing History::getListing() const {
  Listing listing;
  for (Entry entry = 0; entry < lines.size(); entry = lines[entry].next)
    if (lines[entry].addedIn <= steps && lines[entry].removedIn > steps)
      listing.push_back(lines[entry].id);
  return listing;
}

namespace {

/// A Fenwick tree: it counts the lines that are present before a place, in logarithmic time.
class Presence {
public:
  explicit Presence(size_t places) : counts(places + 1) {}

  void change(size_t place, bool appears) {
    for (size_t i = place + 1; i < counts.size(); i += i & -i)
      counts[i] += appears ? 1 : -1;
  }
  size_t countBefore(size_t place) const {
    size_t count = 0;
    for (size_t i = place; i > 0; i -= i & -i)
      count += counts[i];
    return count;
  }

private:
  std::vector<int> counts;
};

struct Change {
  size_t place; // Among all the lines that there have ever been.
  LineId id;
  bool appears;
};

} // namespace

/// Each run of changes is compared by itself, since a line may have been replaced by its equal.
static Diff describe(ArrayRef<Change> changes, const Presence &presence) {
  Diff diff;
  while (!changes.empty()) {
    size_t start = presence.countBefore(changes.front().place);
    Listing removed;
    Listing added;
    while (!changes.empty() &&
           presence.countBefore(changes.front().place) == start + removed.size()) {
      (changes.front().appears ? added : removed).push_back(changes.front().id);
      changes = changes.drop_front();
    }
    for (Edit &edit : computeDiff(removed, added))
      diff.push_back({start + edit.start, edit.removed, std::move(edit.added)});
  }
  return diff;
}

std::vector<Diff> History::getDiffs() const {
  std::vector<std::vector<Change>> changes(steps + 1);
  for (size_t entry = 0, place = 0; entry < lines.size(); entry = lines[entry].next, ++place) {
    const Line &line = lines[entry];
    if (line.addedIn == line.removedIn)
      continue;
    if (line.addedIn <= steps)
      changes[line.addedIn].push_back({place, line.id, true});
    if (line.removedIn <= steps)
      changes[line.removedIn].push_back({place, line.id, false});
  }
  std::vector<Diff> diffs;
  Presence presence(lines.size());
  for (size_t step = 0; step <= steps; ++step) {
    if (step > 0)
      diffs.push_back(describe(changes[step], presence));
    for (const Change &change : changes[step])
      presence.change(change.place, change.appears);
  }
  return diffs;
}

} // namespace toy::explore
