// Words the result of computeDiff for a terminal.
#include "ch4/tools/Snapshots.h"
#include "common/tools/Diff.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/UniqueVector.h"

namespace toy {

using MarkedLines = std::vector<std::pair<char, StringRef>>;

/// Every line of both texts, marked with `-`, `+` or a space.
static MarkedLines markLines(StringRef before, StringRef after) {
  llvm::UniqueVector<StringRef> lines;
  auto number = [&](StringRef text) {
    explore::Listing listing;
    for (StringRef line : llvm::split(text.rtrim(), '\n'))
      listing.push_back(lines.insert(line));
    return listing;
  };
  MarkedLines marked;
  auto append = [&](char mark, ArrayRef<explore::LineId> ids) {
    for (explore::LineId id : ids)
      marked.emplace_back(mark, lines[id]);
  };
  explore::Listing old = number(before);
  size_t next = 0;
  for (const explore::Edit &edit : explore::computeDiff(old, number(after))) {
    append(' ', ArrayRef(old).slice(next, edit.start - next));
    append('-', ArrayRef(old).slice(edit.start, edit.removed));
    append('+', edit.added);
    next = edit.start + edit.removed;
  }
  append(' ', ArrayRef(old).drop_front(next));
  return marked;
}

void printDiff(StringRef before, StringRef after, raw_ostream &os) {
  constexpr size_t Context = 3;
  constexpr size_t MaxLines = 80;
  constexpr size_t MaxWidth = 160;
  MarkedLines edits = markLines(before, after);
  size_t shown = 0;
  size_t next = 0;
  for (auto [i, edit] : llvm::enumerate(edits)) {
    auto near = ArrayRef(edits).take_front(i + Context + 1).drop_front(i - std::min(i, Context));
    if (llvm::all_of(near, [](const auto &other) { return other.first == ' '; }))
      continue;
    if (shown == MaxLines) {
      os << "  ... and more\n";
      return;
    }
    os << (shown++ > 0 && i != next ? "  ...\n" : "") << edit.first << " "
       << edit.second.take_front(MaxWidth) << (edit.second.size() > MaxWidth ? "...\n" : "\n");
    next = i + 1;
  }
}

} // namespace toy
