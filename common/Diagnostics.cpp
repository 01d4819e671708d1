// Orders and prints diagnostics, and helps to word them.
#include "common/Diagnostics.h"

namespace toy {

Diagnostic &Diagnostic::note(Location noteLoc, const Twine &text) {
  notes.push_back({noteLoc, text.str(), {}});
  return *this;
}

Diagnostic &Diagnostics::error(Location loc, const Twine &message) {
  return pending.emplace_back(Diagnostic{loc, message.str(), {}});
}

LogicalResult Diagnostics::errorAtRunTime(Location loc, const Twine &message,
                                          ArrayRef<Location> calls) {
  std::vector<Location> trail = getTrail(loc);
  for (Location call : calls)
    llvm::append_range(trail, getTrail(call));
  Diagnostic &reported = error(loc, message);
  noteCalls(trail.size() - 1, describeRunningCall,
            [&](size_t i, const std::string &text) { reported.note(trail[i + 1], text); });
  return reported;
}

void Diagnostics::warn(Location loc, const Twine &message) {
  if (warnedPlaces.insert(loc.getPointer()).second)
    *warnings << formatMessage(sources.getPosition(loc), "warning", message.str());
}

void Diagnostics::flush(raw_ostream &os) {
  // Each check walks the program in its own order, but people read it from the top.
  llvm::stable_sort(pending, [&](const Diagnostic &a, const Diagnostic &b) {
    SourcePosition first = sources.getPosition(a.loc);
    SourcePosition second = sources.getPosition(b.loc);
    return std::tie(first.file, first.line, first.column) <
           std::tie(second.file, second.line, second.column);
  });
  for (size_t i = 0; i < std::min(pending.size(), MaxShown); ++i) {
    os << formatMessage(sources.getPosition(pending[i].loc), "error", pending[i].message);
    for (const Diagnostic &note : pending[i].notes)
      os << formatMessage(sources.getPosition(note.loc), "note", note.message);
  }
  if (pending.size() > MaxShown)
    os << "only the first " << MaxShown << " errors are shown\n";
  pending.clear();
}

std::string countOf(size_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

std::string suggestName(StringRef name, ArrayRef<StringRef> names) {
  // A third of the letters may be wrong; among equals, the first in the alphabet wins.
  const unsigned tooFar = (name.size() + 1) / 3 + 1;
  std::pair<unsigned, StringRef> best(tooFar, "");
  for (StringRef candidate : names) {
    unsigned slips = name.edit_distance_insensitive(candidate, true, tooFar);
    bool isOneSwap = slips == 2 && std::ranges::is_permutation(name, candidate);
    best = std::min(best, {isOneSwap ? 1 : slips, candidate});
  }
  return best.first < tooFar ? ("; did you mean '" + best.second + "'?").str() : "";
}

} // namespace toy
