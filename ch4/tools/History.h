// A listing that is edited in steps. An edit costs only as much as the lines that it touches,
// because nobody asks at which position a line stands until the last step is over.
#pragma once

#include "common/tools/Diff.h"

namespace toy::explore {

class History {
public:
  /// Lines are numbered in the order that they are given, and keep that number.
  using Entry = size_t;

  explicit History(ArrayRef<LineId> initial = {});

  Entry getNextEntry() const { return lines.size(); }
  LineId getLine(Entry entry) const { return lines[entry].id; }

  void insertAfter(Entry before, ArrayRef<LineId> added);
  /// Those two, and all that stand between them.
  void remove(Entry first, Entry last);
  void endStep() { ++steps; }

  /// These two leave out a step that has not ended.
  std::vector<Diff> getDiffs() const;
  Listing getListing() const;

private:
  static constexpr size_t Never = SIZE_MAX;

  /// A linked list that starts at entry 0. A line that is removed keeps its place in it.
  struct Line {
    LineId id;
    Entry next;
    size_t addedIn; // Steps count from 1.
    size_t removedIn = Never;
  };
  std::vector<Line> lines;
  size_t steps = 0;
};

} // namespace toy::explore
